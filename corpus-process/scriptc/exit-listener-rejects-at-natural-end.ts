// A rejection made by an exit listener still fails the process.
async function fail(): Promise<void> { throw new Error("late"); }
process.on("exit", (code: number) => { console.log("exit", code); fail(); });
