// If removeListener is stubbed out, a spent once entry stays listed and silent, and keeps the signal caught.
const hold = setInterval(() => {}, 1000);
process.once('SIGHUP', () => console.log('once'));
process.removeListener = () => process;
process.on('SIGUSR2', () => { console.log('left', process.listenerCount('SIGHUP')); clearInterval(hold); });
for (const name of ['SIGHUP', 'SIGHUP', 'SIGUSR2']) process.kill(process.pid, name);
