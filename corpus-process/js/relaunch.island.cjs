// Not a case. The command that started this program, less its file and arguments: unlike
// process.execPath, it starts a child on the same runtime as the parent.
const fs = require('node:fs');
const words = fs.readFileSync('/proc/self/cmdline', 'utf8').split('\0').slice(1, -process.argv.length);
module.exports = [fs.readlinkSync('/proc/self/exe'), ...words];
