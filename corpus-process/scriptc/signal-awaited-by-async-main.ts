// The usual shape of a service: wait for a signal, tidy up, set a code.
import { setTimeout as sleep } from "node:timers/promises";
process.on("exit", (code: number) => { console.log("exit", code); });
const hold = setInterval(() => {}, 1000);
const stopped = new Promise<string>((resolve) => { process.once("SIGINT", () => { resolve("SIGINT"); }); });
setImmediate(() => { process.kill(process.pid, "SIGINT"); });
console.log("stopped by", await stopped);
await sleep(5);
clearInterval(hold);
process.exitCode = 130;
