// A rejection left by an exit listener at a natural end gives 1.
// procstate: uncaught how the process dies is the subject
process.on('exit', (code) => { console.log('exit', code); Promise.reject(new Error('late')); });
process.on('uncaughtExceptionMonitor', (e, origin) => console.log(e.message, origin));
