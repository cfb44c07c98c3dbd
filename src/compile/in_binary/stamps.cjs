'use strict';
// Tells whether a file or folder has changed since the build.

const { statSync } = require('fs');

/**
 * A number that changes whenever `path` does, or 0 if it does not exist.
 * @param {string} path
 */
function stampOf(path) {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? stats.ctimeMs + (stats.ino % 1e9) + stats.size : 0;
  } catch {
    return 0;
  }
}

module.exports = { stampOf };
