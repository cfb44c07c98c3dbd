// A code that is set stands in place of 13.
process.on("exit", (code: number) => { console.log("exit", code); });
process.exitCode = 4;
await new Promise<void>(() => {});
export {};
