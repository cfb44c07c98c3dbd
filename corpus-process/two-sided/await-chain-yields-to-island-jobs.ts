// A chain of awaits lets each job that either side queues meanwhile take its place, and starves ticks.
import { call, callSync } from "#island";
const island = "./await-chain-yields-to-island-jobs.island.cjs";
async function chain(name: string, length: number): Promise<void> {
  for (let step = 0; step < length; step++) {
    await Promise.resolve(0);
    console.log(name, step);
    if (step === 2) process.nextTick(() => console.log("tick of", name));
    if (step === 4) callSync(island, "jobs", 3);
    if (step === 9) queueMicrotask(() => console.log("microtask of", name));
    if (step === 11) void call(island, "later").then((value) => console.log(value as string));
    if (step === 18) void chain("inner", 2);
  }
}
process.on("exit", () => console.log("exit"));
void chain("first", 24);
setImmediate(() => void chain("second", 24));
