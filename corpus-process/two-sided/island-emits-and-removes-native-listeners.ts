// A listener that the island calls from a fiber starts fibers of its own, which call the island again.
import { callSync } from "#island";
const island = "./island-emits-and-removes-native-listeners.island.cjs";
async function inner(): Promise<void> {
  console.log("inner", callSync(island, "churn") as number);
  await Promise.resolve();
  console.log("inner resumed", callSync(island, "churn") as number);
}
process.on("SIGTERM", () => { inner(); });
process.once("SIGTERM", () => { throw new Error("through emit"); });
await Promise.resolve();
console.log(callSync(island, "emit") as string);
console.log(callSync(island, "emit") as string);
callSync(island, "removeAll");
setTimeout(() => { process.kill(process.pid, "SIGTERM"); }, 1);
setTimeout(() => { console.log("survived"); }, 5000);
