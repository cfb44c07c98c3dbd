// A nested emit uses up a once entry that the outer snapshot still holds.
const hold = setInterval(() => {}, 1000);
let depth = 0;
process.on('SIGHUP', () => {
  console.log('outer', depth);
  if (depth++ === 0) process.emit('SIGHUP');
});
process.once('SIGHUP', (name) => console.log('once', name));
process.on('SIGHUP', (name) => { console.log('last', name); clearInterval(hold); });
process.kill(process.pid, 'SIGHUP');
