// A delivery is queued for the names armed when it arrived.
const hold = setInterval(() => {}, 1000);
process.on('SIGABRT', (name) => console.log(name));
process.on('SIGUSR2', () => clearInterval(hold));
process.kill(process.pid, 'SIGABRT');
process.on('SIGIOT', (name) => console.log(name));
process.kill(process.pid, 'SIGUSR2');
