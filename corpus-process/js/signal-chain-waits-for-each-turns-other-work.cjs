// A listener that raises its signal again waits a turn each time, behind that turn's other work.
const hold = setInterval(() => {}, 1000);
const { port1, port2 } = new MessageChannel();
port1.once('message', () => console.log('message'));
let count = 0;
process.on('SIGUSR2', () => {
  console.log('signal', ++count);
  if (count === 3) setImmediate(() => console.log('immediate'));
  if (count === 6) port2.postMessage(0);
  if (count === 9) setTimeout(() => console.log('timer'), 1);
  if (count === 9) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  if (count === 12) setImmediate(() => console.log('unrefd immediate')).unref();
  if (count === 100) clearInterval(hold);
  process.kill(process.pid, 'SIGUSR2');
});
process.kill(process.pid, 'SIGUSR2');
