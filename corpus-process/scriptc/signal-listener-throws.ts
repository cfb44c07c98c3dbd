// A throw skips the other listeners and the ticks.
process.on("exit", (code: number) => { console.log("exit", code); });
process.on("SIGINT", () => { process.nextTick(() => { console.log("tick"); }); throw new Error("from listener"); });
process.on("SIGINT", () => { console.log("skipped"); });
process.kill(process.pid, "SIGINT");
setTimeout(() => { console.log("too late"); }, 5000);
