// The console survives only the first write that fails, so a logger does not run on for ever.
// procstate: uncaught the stream's error event has no listener
process.on("exit", () => {});
setInterval(() => console.log("line"), 1);
