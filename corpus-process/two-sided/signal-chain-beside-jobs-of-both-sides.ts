// A signal that its listener raises again waits for the turn's jobs, and is lost once nothing holds the loop.
import { callSync } from "#island";
let n = 0;
const t = setInterval(() => {}, 1000);
process.on("SIGTERM", () => { n++; console.log("term", n); 
 if (n === 2) setImmediate(() => console.log("imm"));
 if (n === 3) callSync("./signal-chain-beside-jobs-of-both-sides.island.cjs", "imm");
 if (n === 5) process.nextTick(() => console.log("tick"));
 if (n === 8) clearInterval(t);
 process.kill(process.pid, "SIGTERM"); });
callSync("./signal-chain-beside-jobs-of-both-sides.island.cjs", "on");
process.kill(process.pid, "SIGTERM");
process.on("exit", (c) => console.log("exit", c, n));
