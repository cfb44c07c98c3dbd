// Arming a signal is not loop work, but disarming closes a handle, which is.
let rounds = 0;
process.on('beforeExit', () => {
  console.log('beforeExit', ++rounds);
  if (rounds === 1) process.removeAllListeners('SIGHUP');
  if (rounds === 2) process.on('SIGINT', () => {});
});
process.on('SIGHUP', () => {});
