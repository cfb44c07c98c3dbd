// A module with a top-level await takes one more round to fail, even if it never gets that far.
// procstate: uncaught the case is about how that error ends the program
process.on("exit", (code: number) => { console.log("exit", code); });
function round(n: number): void { console.log("round", n); queueMicrotask(() => { round(n + 1); }); }
round(0);
if (process.pid > 0) throw new Error("before await");
await Promise.resolve();
export {};
