// Names that are no signal on Linux are plain events, and the last removal brings the default action back.
const say = (text: string) => () => console.log(text);
process.setMaxListeners(20);
for (const name of ["SIGBREAK", "SIGHUP", "SIGKILL"]) {
  try {
    process.once(name, say(name));
  } catch (error) {
    console.log((error as Error).message);
  }
  console.log(name, process.listenerCount(name));
}
process.on("job", (id) => console.log("job", id)).prependOnceListener("job", say("first job"));
console.log(process.emit("job", 1), process.emit("job", 2), process.emit("idle"), process.getMaxListeners());
console.log(process.emit("SIGHUP", "SIGHUP"), process.emit("SIGHUP", "SIGHUP"));
process.once("beforeExit", (code) => console.log("by hand", code));
process.emit("beforeExit", 9);

process.removeAllListeners("warning");
process.once("warning", (warning) => console.log("warning", warning.message));
process.emitWarning("one");
process.emitWarning("two");

process.on("SIGHUP", say("not heard")).on("SIGHUP", say("nor this")).on("exit", say("no exit listener runs"));
setTimeout(() => {
  process.removeAllListeners("SIGHUP").removeAllListeners("job");
  console.log(process.listenerCount("SIGHUP"), process.listenerCount("job"), process.listenerCount("exit"));
  process.kill(process.pid, "SIGHUP");
}, 20);
setInterval(() => {}, 1000);
