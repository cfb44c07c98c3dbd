// A once entry taken out by an earlier listener still runs, and no second removal is reported.
const hold = setInterval(() => {}, 1000);
const pending = () => console.log('pending once');
process.on('removeListener', (name) => name === 'SIGTERM' && console.log('removed; left', process.listenerCount(name)));
process.on('SIGTERM', function sweeper() {
  process.off('SIGTERM', sweeper).off('SIGTERM', pending);
  clearInterval(hold);
});
process.once('SIGTERM', pending);
process.kill(process.pid, 'SIGTERM');
