// off() takes the rightmost entry of a function, not the newest, and finds a once entry by its original.
const shared = () => {};
const shape = () => process.rawListeners('SIGHUP').map((f) => (f.listener ? 'once:' : 'on:') + (f.listener ?? f).name).join(' ');
process.on('SIGHUP', function middle() {});
process.once('SIGHUP', shared);
process.prependListener('SIGHUP', shared);
console.log(shape());
process.off('SIGHUP', () => {});
console.log('unknown function:', shape());
process.off('SIGHUP', shared);
console.log(shape());
process.off('SIGHUP', shared);
console.log(shape());
