// Every name but SIGKILL and SIGSTOP can be caught, the fault signals included.
const { signals } = require('node:os').constants;
const hold = setInterval(() => {}, 1000);
const names = Object.keys(signals).filter((name) => name !== 'SIGKILL' && name !== 'SIGSTOP');
(function next() {
  const name = names.shift();
  if (!name) return clearInterval(hold);
  process.once(name, (...args) => { console.log(...args); setImmediate(next); });
  process.kill(process.pid, name);
})();
