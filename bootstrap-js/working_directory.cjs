'use strict';
// One working directory for both sides.

const { internalBinding } = require('./internals.cjs');

/** Node caches the working directory until its own `chdir`, and native code does not call that. */
function followNativeChdir() {
  const { cwd: cached, chdir } = process;
  const methods = internalBinding('process_methods');
  process.cwd = function wrappedCwd() {
    try {
      const directory = methods.cwd();
      if (directory !== cached()) chdir(directory);
    } catch {
      // The folder is gone, and Node would answer from its cache.
    }
    return cached();
  };
}

module.exports = { followNativeChdir };
