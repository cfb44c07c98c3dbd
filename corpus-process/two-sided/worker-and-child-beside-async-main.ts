// An island worker, a native child and a signal, all from one async main.
import { call } from "#island";
import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
async function main(): Promise<void> {
  const child = spawn("sleep", ["5"], { stdio: "ignore" });
  child.on("exit", (code, signal) => { console.log("child", code, signal); process.exitCode = 3; });
  process.once("SIGINT", () => { console.log("int"); child.kill("SIGKILL"); });
  await sleep(5);
  console.log(await call("./worker-and-child-beside-async-main.island.cjs", "go") as string);
  try { await call("./worker-and-child-beside-async-main.island.cjs", "bad"); } catch (e) { console.log((e as Error).message); }
  process.kill(process.pid, "SIGINT");
}
await main();
