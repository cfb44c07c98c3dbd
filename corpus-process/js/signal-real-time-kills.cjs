// A real-time signal has no name to listen for, so it kills.
process.on('SIGRTMIN', () => console.log('named listener ran')).on(34, () => console.log('numbered listener ran'));
console.log('before');
process.kill(process.pid, 34);
setInterval(() => {}, 1000);
