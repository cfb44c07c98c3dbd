exports.count = () => {
  process.nextTick(() => console.log("island tick"));
  (async () => { for (let i = 0; i < 6; i++) { console.log("island", i); await null; } })();
};
exports.plain = (n) => n * 2;
exports.promised = async (n) => n * 2;
exports.later = (n) => new Promise((resolve) => setTimeout(resolve, 5, n * 2));
