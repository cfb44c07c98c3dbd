// An async listener's throw is a rejection: the other listeners run, then the process fails.
// procstate: uncaught how the process dies is the subject
setInterval(() => {}, 1000);
process.on('uncaughtExceptionMonitor', (e, origin) => console.log(e.message, origin));
process.on('exit', (code) => console.log('exit', code));
process.on('SIGHUP', async () => { throw new Error('async'); });
process.on('SIGHUP', () => console.log('second'));
process.kill(process.pid, 'SIGHUP');
process.kill(process.pid, 'SIGHUP');
