// The two hooks are plain functions of a name.
setInterval(() => {}, 1000);
const start = process.listeners('newListener').find((f) => f.name === 'startListeningIfSignal');
const stop = process.listeners('removeListener').find((f) => f.name === 'stopListeningIfSignal');
console.log(start('SIGHUP'), start('SIGHUP'), start(1), start(), stop('SIGINT'), stop(Symbol('other')));
process.on('SIGUSR2', () => { console.log('swallowed'); stop('SIGHUP'); process.kill(process.pid, 'SIGHUP'); });
process.kill(process.pid, 'SIGHUP');
process.kill(process.pid, 'SIGUSR2');
