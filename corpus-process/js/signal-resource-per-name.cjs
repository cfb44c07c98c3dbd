// Each armed name has one SIGNALWRAP, triggered by the code that armed it; re-arming makes a new one.
const { createHook, executionAsyncId, executionAsyncResource, triggerAsyncId } = require('node:async_hooks');
const hold = setInterval(() => {}, 1000);
const made = [];
createHook({ init(id, type, trigger, resource) { if (type === 'SIGNALWRAP') made.push({ id, trigger, resource }); } }).enable();
setImmediate(() => {
  const armedIn = executionAsyncId();
  process.on('SIGINT', () => {}).on('SIGINT', () => {}).removeAllListeners('SIGINT');
  process.on('SIGINT', () => {
    const last = made.at(-1);
    console.log(made.length, last.id === executionAsyncId(), last.resource === executionAsyncResource(), triggerAsyncId() === armedIn);
    clearInterval(hold);
  });
  process.kill(process.pid, 'SIGINT');
});
