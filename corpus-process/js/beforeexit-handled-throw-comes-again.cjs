// Handling a throw queues an immediate, so beforeExit fires again.
process.on('uncaughtException', (e) => console.log('handled', e.message));
process.once('beforeExit', () => { throw new Error('in beforeExit'); });
process.on('beforeExit', (code) => console.log('beforeExit', code));
process.on('exit', (code) => console.log('exit', code));
