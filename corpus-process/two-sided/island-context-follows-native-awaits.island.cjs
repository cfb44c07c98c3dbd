const storage = new (require("node:async_hooks").AsyncLocalStorage)();
exports.enter = (name) => { storage.enterWith(name); };
exports.read = () => storage.getStore() ?? "none";
