// Handles work as Node's do, also after a timer has fired.
process.on("exit", () => { console.log("exit"); });
const idle = setInterval(() => { console.log("never"); }, 60000);
idle.unref();
console.log("hasRef", idle.hasRef());
let fired = 0;
const again = setTimeout(() => {
  console.log("fired", ++fired, again.hasRef());
  if (fired < 3) setImmediate(() => { again.refresh(); });
}, 2);
const dropped = setImmediate(() => { console.log("never"); });
console.log(process.getActiveResourcesInfo().filter((name: string) => name === "Timeout" || name === "Immediate").join());
clearImmediate(dropped);
clearTimeout(setTimeout(() => { console.log("never"); }, 1));
