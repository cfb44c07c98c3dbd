// A throw after a top-level await takes the loader's path too.
// procstate: uncaught the case is about how that error ends the program
process.on("exit", (code: number) => { console.log("exit", code); });
function round(n: number): void { console.log("round", n); queueMicrotask(() => { round(n + 1); }); }
await new Promise<void>((resolve) => { setTimeout(() => { resolve(); }, 1); });
setTimeout(() => { console.log("timer"); }, 1);
round(0);
if (process.pid > 0) throw new Error("after await");
export {};
