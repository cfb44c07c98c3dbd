// From a timer a signal comes before immediates; from an immediate, after that phase and before the next.
process.on('SIGHUP', () => console.log('signal'));
setTimeout(() => {
  setImmediate(() => {
    console.log('immediate 1');
    process.kill(process.pid, 'SIGHUP');
    setImmediate(() => console.log('immediate 3'));
  });
  setImmediate(() => console.log('immediate 2'));
  process.kill(process.pid, 'SIGHUP');
  process.nextTick(() => console.log('tick'));
  console.log('timer');
});
