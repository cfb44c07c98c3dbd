// Ticks run between immediates, and an immediate's immediate waits a turn.
process.exitCode = 0;
setImmediate(() => {
  console.log("one");
  setImmediate(() => { console.log("next turn"); });
  Promise.resolve().then(() => { console.log("job"); process.nextTick(() => { console.log("tick from job"); }); });
  process.nextTick(() => { console.log("tick"); });
});
setImmediate(() => { console.log("two"); });
process.nextTick(() => { console.log("body tick"); });
queueMicrotask(() => { console.log("body job"); });
