// The plugin of plugin_host.rs.

/** @type {(id: number) => Promise<string>} */
exports.greet = async (id) => `hello, ${await /** @type {any} */ (globalThis).lookup(id)}`;

exports.throwLater = () => {
  setTimeout(() => {
    throw new Error('thrown by a timer');
  });
};

exports.rejectLater = () => {
  Promise.reject(new Error('rejected with no handler'));
};

exports.quit = () => process.exit(9);
