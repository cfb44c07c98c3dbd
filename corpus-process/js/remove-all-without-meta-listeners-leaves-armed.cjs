// With no removeListener hook, removeAllListeners(name) drops the list unseen and the signal stays caught.
const hold = setInterval(() => {}, 1000);
process.on('SIGHUP', () => console.log('dropped listener ran'));
process.on('SIGUSR2', () => { console.log('swallowed', process.listenerCount('SIGHUP')); clearInterval(hold); });
process.removeAllListeners('removeListener').removeAllListeners('SIGHUP');
process.kill(process.pid, 'SIGHUP');
process.kill(process.pid, 'SIGUSR2');
