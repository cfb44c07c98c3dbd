// Node can first load inside an exit listener, and finds the crash's code and the list in progress.
// procstate: uncaught the case is about how that error ends the program
import { callSync } from "#island";
process.on("exit", (c) => { console.log("native", c); callSync("./exit-listener-loads-node-after-crash.island.cjs", "late"); });
process.on("exit", (c) => { console.log("native2", c); });
setTimeout(() => { throw new Error("x"); }, 1);
