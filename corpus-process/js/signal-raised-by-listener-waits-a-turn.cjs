// A signal raised by its own listener comes after that turn's immediates.
const hold = setInterval(() => {}, 1000);
let round = 0;
process.on('SIGHUP', () => {
  const n = ++round;
  console.log('signal', n);
  if (n < 3) process.kill(process.pid, 'SIGHUP');
  else clearInterval(hold);
  setImmediate(() => console.log('immediate', n));
});
process.kill(process.pid, 'SIGHUP');
