// A warning comes at the next tick, to both sides in order, before and after Node loads.
import { callSync } from "#island";

const first = (warning: Error): void => console.log("first", warning.name, warning.message);
const removed = (warning: Error): void => console.log("removed", warning.message);
process.on("warning", removed);
process.on("warning", first);
process.on("warning", removed);
process.off("warning", removed);
process.emitWarning("before");
console.log("emitted");

setTimeout(() => {
  callSync("./warnings-are-one-event.island.cjs", "listen");
  process.on("warning", (warning: Error) => console.log("last", warning.message));
  process.off("warning", removed);
  process.emitWarning("after", { type: "OwnWarning", code: "OWN", detail: "more" });
}, 1);
