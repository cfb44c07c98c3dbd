// process has no emitter method of its own: each is EventEmitter.prototype's.
// procstate: known-divergence process's prototype overrides the methods that must reach the core
const { prototype } = require('node:events');
for (const name of ['on', 'addListener', 'once', 'off', 'removeListener', 'removeAllListeners', 'prependListener', 'prependOnceListener', 'emit', 'listeners', 'rawListeners', 'listenerCount']) {
  console.log(name, Object.hasOwn(process, name), process[name] === prototype[name], process[name].length);
}
