// Ticks and jobs run between deliveries, not between listeners, and immediates come after all.
const hold = setInterval(() => {}, 1000);
let seen = 0;
process.on("SIGTERM", () => {
  const n = ++seen;
  console.log("first", n);
  queueMicrotask(() => { console.log("job", n); });
  process.nextTick(() => { console.log("tick", n); });
  setImmediate(() => { console.log("immediate", n); clearInterval(hold); });
});
process.on("SIGTERM", () => { console.log("second", seen); });
process.kill(process.pid, "SIGTERM");
process.kill(process.pid, "SIGTERM");
