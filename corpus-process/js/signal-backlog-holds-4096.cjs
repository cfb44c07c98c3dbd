// 4096 deliveries can wait for the loop.
const hold = setInterval(() => {}, 1000);
let seen = 0;
process.on('SIGHUP', () => seen++);
process.on('SIGUSR2', () => { console.log(seen); clearInterval(hold); });
for (let i = 0; i < 4095; i++) process.kill(process.pid, 'SIGHUP');
process.kill(process.pid, 'SIGUSR2');
