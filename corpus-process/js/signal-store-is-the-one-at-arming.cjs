// Listeners see the store current at arming, even after that listener is gone; exit listeners see none.
const { AsyncLocalStorage } = require('node:async_hooks');
const storage = new AsyncLocalStorage();
const hold = setInterval(() => {}, 1000);
const first = () => {};
storage.run('arming', () => process.on('SIGHUP', first));
storage.run('later', () => {
  process.once('SIGHUP', () => {
    console.log('listener', storage.getStore());
    process.nextTick(() => console.log('tick', storage.getStore()));
    storage.run('re-arming', () => process.on('SIGHUP', () => { console.log('again', storage.getStore()); clearInterval(hold); }));
    process.kill(process.pid, 'SIGHUP');
  });
  process.on('exit', () => console.log('exit', storage.getStore()));
});
process.off('SIGHUP', first);
storage.run('sender', () => process.kill(process.pid, 'SIGHUP'));
