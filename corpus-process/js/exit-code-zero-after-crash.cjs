// An exit listener can turn a crash into success; no job runs after it.
process.exitCode = 4;
process.on('beforeExit', () => console.log('beforeExit ran'));
process.on('exit', (code) => {
  console.log(code, process.exitCode);
  queueMicrotask(() => console.log('microtask ran'));
  process.nextTick(() => console.log('tick ran'));
  process.exitCode = 0;
});
setImmediate(() => { throw new Error('crash'); });
