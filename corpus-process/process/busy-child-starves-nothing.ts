import { spawn } from "node:child_process";

const child = spawn("yes", [], { stdio: ["ignore", "pipe", "ignore"], timeout: 100, killSignal: "SIGKILL" });
child.once("spawn", () => console.log("spawn", child.signalCode));
process.nextTick(() => { console.log("tick"); });
child.stdout.on("data", () => {});
const code = await new Promise<number | null>((resolve) => child.on("close", resolve));
console.log(code, child.signalCode, child.killed);

const short = spawn("echo", ["one"], { stdio: ["ignore", "pipe", "ignore"] });
short.stdout.on("data", () => { queueMicrotask(() => { console.log("job after data"); }); });
short.stdout.on("end", () => { console.log("end"); });
