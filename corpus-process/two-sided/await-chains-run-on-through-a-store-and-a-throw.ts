// With no job of the island's between them, chains keep their turns and their stores, also past a throw.
import { callSync } from "#island";
const island = "./await-chains-run-on-through-a-store-and-a-throw.island.cjs";
process.on("uncaughtException", (error: Error) => console.log("caught", error.message));
async function chain(name: string, entersAt: number): Promise<void> {
  for (let step = 0; step < 16; step++) {
    await Promise.resolve(0);
    console.log(name, step);
    if (step === 3) queueMicrotask(() => { throw new Error(name); });
    if (step === entersAt) callSync(island, "enter", name);
    if (step === 7 || step === 12) callSync(island, "job", `job of ${name}`);
    if (step === 15) console.log(name, "ends in", callSync(island, "read") as string);
  }
}
callSync(island, "job", "first job");
void chain("a", 10);
void chain("b", 16);
void chain("c", 14);
