// A throw in beforeExit skips its other listeners and exits with 1.
// procstate: uncaught how the process dies is the subject
process.exitCode = 5;
process.on('beforeExit', () => { throw new Error('in beforeExit'); });
process.on('beforeExit', () => console.log('second ran'));
process.on('exit', (code) => console.log('exit', code));
