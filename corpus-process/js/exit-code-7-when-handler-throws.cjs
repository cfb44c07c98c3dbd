// A throwing uncaughtException listener gives 7 and no exit event.
// procstate: uncaught how the process dies is the subject
process.exitCode = 3;
process.on('exit', () => console.log('exit listener ran'));
process.on('uncaughtException', (e) => { console.log('handler', e.message); throw new Error('second'); });
process.on('uncaughtException', () => console.log('second handler ran'));
setImmediate(() => { throw new Error('first'); });
