// A program that keeps pace with its reader hears when the reader leaves.
const idle = setInterval(() => {}, 1000);
process.on("SIGINT", () => {
  clearInterval(idle);
  process.stdout.write("x".repeat(1 << 20), (error) => { process.exit(error ? 6 : 7); });
});
console.log("ready");
