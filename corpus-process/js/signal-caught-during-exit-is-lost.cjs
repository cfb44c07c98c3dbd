// A signal caught inside an exit listener is never delivered, and the status stays.
process.on('SIGTERM', () => console.log('listener ran'));
process.on('exit', () => { process.kill(process.pid, 'SIGTERM'); console.log('exit'); });
process.exitCode = 4;
