// Linux: start-up clears the mask and resets ignored standard signals; real-time ones stay ignored, in children too.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const sets = (text) => text.match(/^Sig(Blk|Ign):.*/gm).map((row) => row.slice(0, 7) + (BigInt(`0x${row.slice(8)}`) & ~(3n << 31n)).toString(16));
if (process.argv[2]) {
  console.log(...sets(fs.readFileSync('/proc/self/status', 'utf8')));
  console.log(...sets(execFileSync('cat', ['/proc/self/status'], { encoding: 'utf8' })));
} else {
  const inherited = ['--ignore-signal=HUP,INT,CHLD,USR2,RTMIN+2', '--block-signal=TERM,USR1,RTMIN+3'];
  execFileSync('env', [...inherited, ...require('./relaunch.island.cjs'), __filename, 'child'], { stdio: 'inherit' });
}
