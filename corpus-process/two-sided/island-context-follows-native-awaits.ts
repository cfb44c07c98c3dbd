// Each native continuation and callback sees the island's store from where it was set up.
import { callSync } from "#island";
const island = "./island-context-follows-native-awaits.island.cjs";
function show(where: string): void { console.log(where, callSync(island, "read") as string); }
async function wait(gate: Promise<void>): Promise<void> {
  await gate;
  show("after await");
}
let open = (): void => {};
const gate = new Promise<void>((resolve) => { open = () => { resolve(); }; });
setImmediate(() => {
  callSync(island, "enter", "waiter");
  wait(gate);
  queueMicrotask(() => { show("job"); });
  process.nextTick(() => { show("tick"); });
});
setImmediate(() => {
  callSync(island, "enter", "opener");
  setTimeout(() => { show("timer"); open(); }, 1);
});
