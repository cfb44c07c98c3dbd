// A throw from an exit listener during a crash is swallowed.
// procstate: uncaught how the process dies is the subject
process.on('exit', (code) => { console.log('exit', code); process.exitCode = 8; throw new Error('second'); });
process.on('uncaughtExceptionMonitor', (e) => console.log('monitor', e.message));
throw new Error('first');
