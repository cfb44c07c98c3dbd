// A throw in beforeExit skips its other listeners and exits with 1.
process.exitCode = 5;
process.on('beforeExit', () => { throw new Error('in beforeExit'); });
process.on('beforeExit', () => console.log('second ran'));
process.on('exit', (code) => console.log('exit', code));
