const timers = require("node:timers/promises");
exports.turn = () => { setImmediate(() => console.log("island turn")); };
exports.sleep = () => { setTimeout(() => console.log("island timer"), 10); timers.setTimeout(400).then(() => console.log("island sleep")); };
