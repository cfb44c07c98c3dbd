// The wrapper of a once entry can be removed, added again, or called by hand, and fires at most once.
const hold = setInterval(() => {}, 1000);
process.on('SIGHUP', () => { console.log('steady', process.listenerCount('SIGHUP')); setImmediate(() => clearInterval(hold)); });
process.once('SIGHUP', (...args) => console.log('called', args));
process.once('SIGHUP', () => console.log('moved'));
const [, byHand, moved] = process.rawListeners('SIGHUP');
byHand('by hand');
byHand('again');
process.off('SIGHUP', moved).prependListener('SIGHUP', moved).on('SIGHUP', moved);
console.log('count', process.listenerCount('SIGHUP'));
process.on('exit', () => console.log('left', process.listenerCount('SIGHUP')));
process.kill(process.pid, 'SIGHUP');
