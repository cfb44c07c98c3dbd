// Every way of editing the list works straight from EventEmitter.prototype.
const { prototype } = require('node:events');
setInterval(() => {}, 1000);
const say = (text) => () => console.log(text);
const gone = say('gone');
prototype.on.call(process, 'SIGHUP', say('on'));
prototype.on.call(process, 'SIGHUP', gone);
prototype.prependOnceListener.call(process, 'SIGHUP', say('prependOnce'));
prototype.once.call(process, 'SIGHUP', say('once'));
prototype.removeListener.call(process, 'SIGHUP', gone);
console.log(prototype.emit.call(process, 'SIGHUP'));
prototype.prependListener.call(process, 'SIGHUP', () => {
  prototype.removeAllListeners.call(process, 'SIGHUP');
  setImmediate(() => process.kill(process.pid, 'SIGHUP'));
});
process.kill(process.pid, 'SIGHUP');
