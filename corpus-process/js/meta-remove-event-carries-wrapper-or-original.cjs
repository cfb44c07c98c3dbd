// removeListener fires after the removal, with the wrapper of an expiring once entry unless it was alone.
const hold = setInterval(() => {}, 1000);
function first() {}
function second() { clearInterval(hold); }
process.on('removeListener', (name, fn) => console.log(name, fn.name, fn.listener?.name, process.listenerCount(name)));
process.once('SIGHUP', first).once('SIGHUP', second);
process.once('SIGINT', first).once('SIGINT', second).off('SIGINT', first).off('SIGINT', second);
process.kill(process.pid, 'SIGHUP');
