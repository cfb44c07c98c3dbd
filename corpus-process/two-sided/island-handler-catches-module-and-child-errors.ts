// The module's own throw and a child's error event reach an island handler, and the program goes on.
import { callSync } from "#island";
import { spawn } from "node:child_process";
callSync("./island-handler-catches-module-and-child-errors.island.cjs", "register");
process.on("exit", (code: number) => { console.log("exit", code); });
setImmediate(() => { spawn("/nonexistent/program", [], { stdio: "ignore" }); });
setTimeout(() => { throw "just text"; }, 200);
if (process.pid > 0) throw new TypeError("from the body");
