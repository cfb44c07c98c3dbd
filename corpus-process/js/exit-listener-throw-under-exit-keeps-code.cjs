// An uncaught throw out of exit(3) keeps 3 and emits no second exit.
// procstate: uncaught how the process dies is the subject
process.on('exit', (code) => { console.log('exit', code); throw new Error('in exit'); });
process.on('uncaughtExceptionMonitor', (e) => console.log('monitor', e.message));
process.exit(3);
