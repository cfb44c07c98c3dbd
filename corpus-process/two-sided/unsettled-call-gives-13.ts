// A top-level await of a call that never settles ends with 13, after beforeExit has seen 0.
import { call } from "#island";
process.on("exit", (code: number) => { console.log("exit", code); });
await call("./unsettled-call-gives-13.island.cjs", "never");
