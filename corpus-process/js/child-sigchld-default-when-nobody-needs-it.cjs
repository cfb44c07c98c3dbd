// Linux: SIGCHLD is caught while a child or a listener needs it, and only then.
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const show = (when) => console.log(when, Boolean(BigInt(`0x${fs.readFileSync('/proc/self/status', 'utf8').match(/^SigCgt:\s*(\w+)/m)[1]}`) & (1n << 16n)));
const turn = () => new Promise(setImmediate);
const listener = () => {};
(async () => {
  spawnSync('true');
  show('after spawnSync');
  const child = spawn('sleep', ['60'], { stdio: 'ignore' });
  show('child');
  process.on('SIGCHLD', listener).off('SIGCHLD', listener);
  show('child, listener gone');
  process.on('SIGCHLD', listener);
  child.kill();
  await once(child, 'exit');
  await turn();
  await turn();
  show('listener, child gone');
  process.off('SIGCHLD', listener);
  show('neither');
})();
