// removeAllListeners() disarms what was armed.
process.on('SIGHUP', () => {}).once('SIGUSR2', () => {});
process.removeAllListeners();
console.log('removed');
process.kill(process.pid, 'SIGUSR2');
console.log('outlived the signal');
