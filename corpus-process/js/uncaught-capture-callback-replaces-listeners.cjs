// A capture callback takes a signal listener's throw in place of uncaughtException.
const hold = setInterval(() => {}, 1000);
process.on('uncaughtException', () => console.log('listener ran'));
process.setUncaughtExceptionCaptureCallback((e) => { console.log('captured', e.message); clearInterval(hold); });
process.on('SIGHUP', () => { throw new Error('from signal'); });
process.kill(process.pid, 'SIGHUP');
