// The code that was asked for survives a throw from a listener.
// procstate: uncaught the case is about how that error ends the program
process.on("exit", (code: number) => { console.log("thrower", code); throw new Error("from exit"); });
process.on("exit", () => { console.log("skipped"); });
setTimeout(() => { process.exit(5); console.log("never"); }, 1);
