// A throwing monitor gives 7 before any handler runs.
// procstate: uncaught how the process dies is the subject
setInterval(() => {}, 1000);
process.on('exit', () => console.log('exit listener ran'));
process.on('uncaughtException', () => console.log('handler ran'));
process.on('uncaughtExceptionMonitor', (e) => { console.log('monitor', e.message); throw new Error('second'); });
process.on('SIGHUP', () => { throw new Error('first'); });
process.kill(process.pid, 'SIGHUP');
