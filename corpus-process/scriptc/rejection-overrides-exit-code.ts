// An unhandled rejection is found after the ticks and jobs, and gives 1 over any code.
// procstate: uncaught the case is about how that error ends the program
process.on("exit", (code: number) => { console.log("exit", code); });
process.exitCode = 8;
async function fail(): Promise<void> { throw new Error("nobody waits"); }
setTimeout(() => {
  fail();
  process.nextTick(() => { console.log("tick"); });
  queueMicrotask(() => { console.log("job"); });
  setImmediate(() => { console.log("immediate"); });
}, 1);
