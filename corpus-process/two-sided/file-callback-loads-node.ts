// A load inside a file callback is in the poll phase, so immediates come before timers.
import { callSync } from "#island";
import { rename } from "node:fs";
rename("/nonexistent/a", "/nonexistent/b", (error: Error | null) => {
  console.log("failed", error !== null);
  setTimeout(() => {
    console.log("native timer");
    rename("/nonexistent/a", "/nonexistent/b", () => { console.log("second callback"); });
  }, 1);
  callSync("./file-callback-loads-node.island.cjs", "queue");
  setImmediate(() => { console.log("native immediate"); });
});
