// removeAllListeners(name) reports each entry from the right, and disarms after the last.
process.on('removeListener', (name, fn) => console.log(name, fn.name, process.listenerCount(name)));
process.on('SIGHUP', function a() {}).once('SIGHUP', function b() {}).prependListener('SIGHUP', function c() {});
process.removeAllListeners('SIGHUP');
process.kill(process.pid, 'SIGHUP');
console.log('outlived the signal');
