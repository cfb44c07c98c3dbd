const store = new (require('node:async_hooks').AsyncLocalStorage)();
exports.enter = (value) => store.enterWith(value);
exports.read = () => store.getStore() ?? 'none';
exports.job = (name) => queueMicrotask(() => console.log(name, exports.read()));
