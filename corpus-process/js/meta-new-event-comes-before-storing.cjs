// newListener sees the original function, the signal already caught, and may get ahead in the list.
const hold = setInterval(() => {}, 1000);
process.once('newListener', (name, fn) => {
  console.log(name, fn.name, process.listenerCount(name));
  process.kill(process.pid, name);
  process.on(name, () => console.log('added by the hook'));
});
process.once('SIGHUP', function mine() { console.log('mine'); clearInterval(hold); });
