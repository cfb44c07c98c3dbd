// The console survives a closed pipe once, but a second line from a tick takes its listener away too early.
// procstate: uncaught EPIPE is the result
const hold = setInterval(() => {}, 3600000);
process.once("SIGTERM", () => {
  clearInterval(hold);
  console.log("first");
  process.nextTick(() => console.log("second"));
});
console.log("ready");
