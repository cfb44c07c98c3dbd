// Each synchronous child raises SIGCHLD, and the listener outlives them.
const { spawnSync } = require('node:child_process');
const hold = setInterval(() => {}, 1000);
let heard = 0;
process.on('SIGCHLD', () => {
  console.log('SIGCHLD', ++heard);
  if (heard < 3) spawnSync('true');
  else clearInterval(hold);
});
spawnSync('true');
