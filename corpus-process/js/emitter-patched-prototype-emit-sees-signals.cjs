// A patch on EventEmitter.prototype.emit sees the meta events, signals armed after it, and the exit.
const { prototype } = require('node:events');
const hold = setInterval(() => {}, 1000);
const { emit } = prototype;
prototype.emit = function (name, ...args) {
  if (this === process) console.log('emit', name, typeof args[0] === 'string' ? args[0] : args.length);
  return emit.call(this, name, ...args);
};
process.once('SIGHUP', () => clearInterval(hold));
process.kill(process.pid, 'SIGHUP');
