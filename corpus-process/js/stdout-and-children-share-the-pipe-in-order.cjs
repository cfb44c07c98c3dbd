// Stream writes, direct writes and a child's writes to one descriptor keep program order.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
console.log('console');
fs.writeSync(1, 'direct\n');
spawnSync('echo', ['child'], { stdio: 'inherit' });
process.stdout.write(Buffer.from('buffer\n'), () => console.log('callback'));
process.stdout.write('6865780a', 'hex');
process.on('exit', () => console.log('exit'));
