// Stdin holds the loop until its end; a signal listener does not.
process.on("SIGINT", () => {});
process.stdin.on("data", (chunk: Uint8Array) => { console.log("data", chunk.length); });
process.stdin.on("end", () => { console.log("end"); });
