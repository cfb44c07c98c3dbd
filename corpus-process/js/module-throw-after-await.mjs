// A throw after a top-level await is an uncaught exception that came from a promise.
// procstate: uncaught how the process dies is the subject
process.on('uncaughtExceptionMonitor', (e, origin) => console.log(e.message, origin));
process.on('unhandledRejection', () => console.log('rejection listener ran'));
process.on('exit', (code) => console.log('exit', code));
await null;
throw new Error('from the module');
