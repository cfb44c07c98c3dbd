// timers/promises keeps its places among the island's timers and immediates.
import { callSync } from "#island";
import { setImmediate as turn, setTimeout as sleep } from "node:timers/promises";
await turn();
const slept = sleep(30).then(() => { console.log("native sleep"); });
turn().then(() => { console.log("native turn 1"); });
callSync("./promise-timers-across-switch.island.cjs", "turn");
await turn();
console.log("native turn 2");
await slept;
callSync("./promise-timers-across-switch.island.cjs", "sleep");
await sleep(10);
console.log("native after island");
