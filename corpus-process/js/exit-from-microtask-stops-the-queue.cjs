// exit() from a promise job ends the process before any other job.
process.on('exit', (code) => console.log('exit', code));
Promise.resolve().then(() => { process.nextTick(() => console.log('tick ran')); process.exit(6); });
Promise.resolve().then(() => console.log('microtask ran'));
