// Monitors run first, any value can be thrown, and a once handler protects only one throw.
// procstate: uncaught how the process dies is the subject
process.once('uncaughtException', (value, origin) => console.log('once', value, origin));
process.prependOnceListener('uncaughtException', (value) => console.log('prepended', value));
process.on('uncaughtExceptionMonitor', (value) => console.log('monitor', value));
process.on('exit', (code) => console.log('exit', code));
setImmediate(() => { throw 42; });
setImmediate(() => { throw null; });
setImmediate(() => console.log('third ran'));
