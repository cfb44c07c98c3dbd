// once() goes through process.on, its expiry through process.removeListener, and disarming through listenerCount.
const hold = setInterval(() => {}, 1000);
for (const method of ['on', 'prependListener', 'removeListener', 'listenerCount']) {
  const original = process[method];
  process[method] = function (name, ...rest) {
    if (name === 'SIGHUP') console.log(method, typeof rest[0]?.listener);
    return original.call(this, name, ...rest);
  };
}
process.once('SIGHUP', () => { console.log('second'); clearInterval(hold); });
process.prependOnceListener('SIGHUP', () => console.log('first'));
process.kill(process.pid, 'SIGHUP');
