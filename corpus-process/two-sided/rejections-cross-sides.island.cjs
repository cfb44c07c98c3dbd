exports.listen = () => {
  process.on("unhandledRejection", (reason) => console.log("island hears", reason.message));
  Promise.reject(new Error("island's own"));
};
exports.fail = async (text) => { throw new Error(text); };
