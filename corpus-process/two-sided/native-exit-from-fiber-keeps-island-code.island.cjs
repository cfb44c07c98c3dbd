const depth = (n) => (n === 0 ? 0 : 1 + depth(n - 1));
exports.prepare = () => {
  process.exitCode = 21;
  setInterval(() => {}, 1000);
  process.on("exit", (code) => console.log("island", code, depth(5000)));
};
