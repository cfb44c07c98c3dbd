// The island counts rewritten listeners, and its errors reach them. Until its first call, Node is not needed.
import { callSync } from "#island";

const alive = setInterval(() => {}, 1000);
process.on("SIGHUP", () => console.log("compiled, early"));
process.on("uncaughtException", (error) => {
  console.log("caught", error.message, process.exitCode);
  process.removeAllListeners("SIGHUP");
  console.log(callSync("./shared-with-the-island.island.cjs", "count") as number);
  clearInterval(alive);
});
callSync("./shared-with-the-island.island.cjs", "listen");
const first = (signal: string) => console.log("compiled, first", signal);
for (const name of ["SIGINT", "SIGHUP"]) process.prependListener(name, first);
console.log(process.listenerCount("SIGHUP"), callSync("./shared-with-the-island.island.cjs", "count") as number);
process.emit("SIGHUP", "SIGHUP");
process.kill(process.pid, "SIGHUP");
