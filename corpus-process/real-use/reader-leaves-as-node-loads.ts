// The console survives a closed pipe once, and not once more after Node has loaded.
// procstate: uncaught EPIPE is the result
import { callSync } from "#island";

const hold = setInterval(() => {}, 3600000);
process.once("SIGTERM", () => {
  clearInterval(hold);
  console.log("first");
  callSync("node:os", "platform");
  setImmediate(() => console.log("second"));
});
console.log("ready");
