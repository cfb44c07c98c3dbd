// A throw skips the other listeners and the ticks.
// procstate: uncaught the case is about how that error ends the program
process.on("exit", (code: number) => { console.log("exit", code); });
process.on("SIGINT", () => { process.nextTick(() => { console.log("tick"); }); throw new Error("from listener"); });
process.on("SIGINT", () => { console.log("skipped"); });
process.kill(process.pid, "SIGINT");
setTimeout(() => { console.log("too late"); }, 5000);
