// A later newListener hook that throws leaves the signal caught with no listener.
const hold = setInterval(() => {}, 1000);
process.on('SIGUSR2', () => { console.log('SIGHUP was swallowed'); clearInterval(hold); });
process.once('newListener', () => { throw new Error('refused'); });
try { process.on('SIGHUP', () => console.log('refused listener ran')); } catch (e) { console.log(e.message); }
console.log('count', process.listenerCount('SIGHUP'));
process.kill(process.pid, 'SIGHUP');
process.kill(process.pid, 'SIGUSR2');
