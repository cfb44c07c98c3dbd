// The eleventh listener of a signal brings one warning, and all still run.
const hold = setInterval(() => {}, 1000);
process.on('warning', (w) => console.log(w.name, w.type, w.count, w.emitter === process));
let calls = 0;
for (let i = 0; i < 12; i++) process.on('SIGHUP', () => calls++);
process.on('SIGHUP', () => { console.log(calls); clearInterval(hold); });
process.kill(process.pid, 'SIGHUP');
