// Linux: a child has no standard signal blocked or ignored, whatever its parent listens for.
const { execFileSync } = require('node:child_process');
process.on('SIGHUP', () => {}).on('SIGCHLD', () => {});
const text = execFileSync('cat', ['/proc/self/status'], { encoding: 'utf8' });
for (const row of ['SigBlk', 'SigIgn']) console.log(row, BigInt(`0x${text.match(new RegExp(`^${row}:\\s*(\\w+)`, 'm'))[1]}`) & 0x7fffffffn);
