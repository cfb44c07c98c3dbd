// With no listener, SIGUSR1 starts the inspector.
const inspector = require('node:inspector');
process.debugPort = 0;
console.log(inspector.url());
process.kill(process.pid, 'SIGUSR1');
const poll = setInterval(() => {
  if (!inspector.url()) return;
  console.log('open');
  inspector.close();
  clearInterval(poll);
}, 5);
