// A throw skips the other exit listeners, and with no code set the status is 1.
// procstate: uncaught how the process dies is the subject
process.on('exit', (code) => { console.log('exit', code); throw new Error('in exit'); });
process.on('exit', () => console.log('second ran'));
