exports.never = () => {
  process.on("beforeExit", (code) => console.log("beforeExit", code));
  return new Promise(() => {});
};
