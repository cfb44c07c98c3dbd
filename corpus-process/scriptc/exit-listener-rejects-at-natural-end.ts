// A rejection made by an exit listener still fails the process.
// procstate: uncaught the case is about how that error ends the program
async function fail(): Promise<void> { throw new Error("late"); }
process.on("exit", (code: number) => { console.log("exit", code); fail(); });
