// The global `process` may be replaced, as test runners do, and the real one goes on working.
const real = process;
globalThis.process = { env: {} };
const hold = setInterval(() => {}, 1000);
real.once('SIGUSR2', (name) => { console.log(name); clearInterval(hold); real.exitCode = 3; });
real.on('exit', (code) => console.log('exit', code));
real.kill(real.pid, 'SIGUSR2');
