// A removeListener hook that runs ahead of Node's and refills the list keeps a queued signal alive.
const hold = setInterval(() => {}, 1000);
const old = () => console.log('old');
process.on('SIGHUP', old);
process.kill(process.pid, 'SIGHUP');
process.prependListener('removeListener', (name, fn) => {
  if (fn === old) process.on(name, () => { console.log('replacement'); clearInterval(hold); });
});
process.off('SIGHUP', old);
