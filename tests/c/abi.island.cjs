exports.add = (a, b) => a + b;
exports.fail = () => {
  throw Object.assign(new TypeError("no luck"), { code: "E_LUCK" });
};
exports.later = (text) => new Promise((resolve) => setTimeout(resolve, 1, { text }));
exports.refuse = () => {
  Promise.reject(new Error("stray"));
  return Promise.reject(42);
};
