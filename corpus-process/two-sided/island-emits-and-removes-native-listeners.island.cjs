exports.churn = () => Array.from({ length: 200000 }, (_, i) => ({ i })).length;
exports.emit = () => {
  try { return "emitted " + process.emit("SIGTERM"); } catch (error) { return "caught " + error.message; }
};
exports.removeAll = () => { process.removeAllListeners("SIGTERM"); };
