// At a natural end, an uncaughtException listener takes an exit listener's throw.
process.on('uncaughtException', (e) => console.log('handled', e.message));
process.on('exit', (code) => { console.log('exit', code); throw new Error('in exit'); });
process.on('exit', () => console.log('second ran'));
