// Each once entry leaves the list right before it runs, not when the emit begins.
const hold = setInterval(() => {}, 1000);
const count = (name) => () => console.log(name, process.listenerCount('SIGUSR2'));
process.on('SIGUSR2', count('on'));
for (const name of ['a', 'b', 'c']) process.once('SIGUSR2', count(name));
process.on('SIGUSR2', () => clearInterval(hold));
process.kill(process.pid, 'SIGUSR2');
