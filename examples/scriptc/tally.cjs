// Runs in Node, inside the binary, from the first request on.
const { onExit } = require("signal-exit");

let requests = 0;

exports.count = () => {
  requests += 1;
};

process.on("SIGTERM", () => console.log("island: SIGTERM"));
onExit((code) => console.log(`island: exit ${code}, requests: ${requests}`));
