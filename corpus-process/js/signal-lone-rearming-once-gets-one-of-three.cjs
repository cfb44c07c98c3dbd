// The list touches zero before the listener re-arms, so the two queued deliveries are dropped.
const hold = setInterval(() => {}, 1000);
let calls = 0;
process.once('SIGHUP', function again() { calls++; process.once('SIGHUP', again); });
process.on('SIGUSR2', () => { console.log(calls, 'of 3'); clearInterval(hold); });
for (const name of ['SIGHUP', 'SIGHUP', 'SIGHUP', 'SIGUSR2']) process.kill(process.pid, name);
