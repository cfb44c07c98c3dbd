// During exit a caught signal is lost, arming and disarming still work, and an uncaught one kills at once.
process.on('SIGHUP', () => console.log('SIGHUP listener ran'));
process.on('exit', () => {
  process.kill(process.pid, 'SIGHUP');
  process.on('SIGUSR2', () => console.log('SIGUSR2 listener ran'));
  process.kill(process.pid, 'SIGUSR2');
  console.log('survived both');
  process.removeAllListeners('SIGHUP');
  process.kill(process.pid, 'SIGHUP');
  console.log('outlived the signal');
});
