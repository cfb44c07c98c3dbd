// A code that was set, even 0, outlives a throw in an exit listener.
process.exitCode = 0;
process.on('exit', (code) => { console.log('exit', code); throw new Error('in exit'); });
