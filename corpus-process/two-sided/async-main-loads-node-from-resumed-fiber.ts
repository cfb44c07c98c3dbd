// The first call comes after an await, and the jobs of both sides then alternate as in Node.
import { call, callSync } from "#island";
import { setTimeout as sleep } from "node:timers/promises";
const island = "./async-main-loads-node-from-resumed-fiber.island.cjs";
async function count(name: string): Promise<void> {
  for (let i = 0; i < 6; i++) { console.log(name, i); await Promise.resolve(); }
}
async function main(): Promise<void> {
  await sleep(1);
  count("native");
  process.nextTick(() => { console.log("native tick"); });
  callSync(island, "count");
  console.log("plain", (await call(island, "plain", 2)) as number);
  count("again");
  console.log("promised", (await call(island, "promised", 3)) as number);
  console.log("later", (await call(island, "later", 4)) as number);
  process.exitCode = 3;
}
main();
