// A handled throw skips the other listeners; their once entries survive, and its tick waits for the next callback.
const hold = setInterval(() => {}, 1000);
process.on('uncaughtException', (e, origin) => console.log('handled', e.message, origin));
process.once('SIGHUP', () => {
  process.nextTick(() => console.log('tick'));
  throw new Error('first');
});
process.once('SIGHUP', () => { console.log('later once'); clearInterval(hold); });
process.kill(process.pid, 'SIGHUP');
process.kill(process.pid, 'SIGHUP');
