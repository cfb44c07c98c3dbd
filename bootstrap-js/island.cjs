'use strict';
// What the methods of `Island` do.

const Module = require('module');
const { join } = require('path');
const { createCalls, toJson } = require('./island_calls.cjs');

/** @typedef {(fulfilled: boolean, value: unknown) => void} Settle */

let base = '';
/** @type {ReturnType<typeof createCalls>} */
let calls;

/**
 * Runs the source of a CommonJS module, and returns its exports.
 * @param {string} source
 * @param {string} file Its path, from the base folder. Specifiers resolve from there.
 */
function evaluate(source, file) {
  const filename = join(base, file);
  /** @type {any} */
  const module = new Module(filename);
  module.filename = filename;
  module.paths = /** @type {any} */ (Module)._nodeModulePaths(join(filename, '..'));
  module._compile(source, filename);
  return module.exports;
}

module.exports = {
  evaluate,
  base: () => base,
  /** @param {string} directory */
  setBase(directory) {
    base = directory;
    calls = createCalls(directory);
  },
  global: () => globalThis,
  require: (/** @type {string} */ specifier) => calls.load(specifier),
  import: (/** @type {string} */ specifier) => calls.importHere(specifier),
  toJson,
  /** @type {(specifier: string, name: string, args: unknown[]) => string} */
  callNow: (specifier, name, args) => calls.callNow(specifier, name, args),
  /** @type {(specifier: string, name: string, args: unknown[], settle: Settle) => void} */
  callThen(specifier, name, args, settle) {
    calls.callThen(specifier, name, args, (json) => settle(true, json), (error) => settle(false, error));
  },
  /** @type {(value: unknown, settle: Settle) => Promise<void>} */
  async whenSettled(value, settle) {
    try {
      value = await value;
    } catch (error) {
      return settle(false, error);
    }
    return settle(true, value);
  },
};
