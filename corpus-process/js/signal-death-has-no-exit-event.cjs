// An uncaught signal is a real death: no exit listener, and output written before it is kept.
process.on('exit', () => console.log('exit listener ran'));
process.exitCode = 3;
console.log('before');
process.kill(process.pid, 'SIGTERM');
setInterval(() => {}, 1000);
