// A nested exit ends at once with its own code.
process.once("exit", (code: number) => { console.log("one", code); process.exit(6); });
process.on("exit", () => { console.log("skipped"); });
process.exitCode = 2;
