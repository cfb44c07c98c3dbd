// The error event comes in tick order, and close follows it.
import { spawn } from "node:child_process";
setImmediate(() => {
  process.nextTick(() => { console.log("tick before"); });
  const child = spawn("/nonexistent/program", [], { stdio: "ignore" });
  child.on("error", (error: Error) => { console.log("error", error.message); });
  child.on("close", (code: number | null) => { console.log("close", code); });
  process.nextTick(() => { console.log("tick after"); });
  queueMicrotask(() => { console.log("job"); });
});
