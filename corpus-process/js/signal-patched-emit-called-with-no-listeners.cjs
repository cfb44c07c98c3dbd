// The emit captured at arming is called even when the list is empty, and may change the arguments.
const hold = setInterval(() => {}, 1000);
const { emit } = process;
process.emit = function (name, ...args) {
  if (name === 'SIGHUP') console.log('patch', args, this === process, emit.call(this, name, ...args));
  else return name === 'SIGINT' ? emit.call(this, 'SIGTERM', 'renamed') : emit.call(this, name, ...args);
};
process.emit('newListener', 'SIGHUP');
process.on('SIGINT', () => console.log('SIGINT listener ran'));
process.on('SIGTERM', (...args) => { console.log(args); clearInterval(hold); });
process.kill(process.pid, 'SIGHUP');
process.kill(process.pid, 'SIGINT');
