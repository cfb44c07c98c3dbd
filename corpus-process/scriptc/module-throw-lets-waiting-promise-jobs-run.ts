// A throw in the module body is reported a few rounds of promise jobs later, and before any tick.
// procstate: uncaught the case is about how that error ends the program
process.on("exit", (code: number) => { console.log("exit", code); });
function round(n: number): void { console.log("round", n); queueMicrotask(() => { round(n + 1); }); }
process.nextTick(() => { console.log("tick"); });
round(0);
if (process.pid > 0) throw new Error("from the body");
