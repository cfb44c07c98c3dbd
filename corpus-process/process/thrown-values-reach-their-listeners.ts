process.on("uncaughtException", (error) => { console.log(typeof error, error instanceof Error ? error.message : `${error}`); });
process.on("uncaughtException", (error: Error) => { console.log(String(error)); });
setTimeout(() => { throw 42; }, 1);
setTimeout(() => { throw new RangeError("real"); }, 1);
