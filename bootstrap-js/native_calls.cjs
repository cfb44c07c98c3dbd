'use strict';
// Calls from native code into the island's modules.

const { describe } = require('./errors.cjs');
const { internalBinding, native } = require('./internals.cjs');
const { functionFor } = require('./native_functions.cjs');

const { parse } = JSON;

/** @type {ReturnType<typeof import('./island_calls.cjs').createCalls>} */
let calls;

/**
 * @param {string} json
 * @param {string} [functions] JSON pairs: the place of each argument that is a native function, and its identity.
 * @returns {unknown[]}
 */
function parseArguments(json, functions) {
  const args = parse(json);
  if (!Array.isArray(args)) throw new TypeError("a call's arguments must be a JSON array");
  if (functions !== undefined) for (const [index, identity] of parse(functions)) args[index] = functionFor(identity);
  return args;
}

/** What the core calls. */
const entries = {
  /** @type {(directory: string) => void} */
  setBase(directory) {
    calls = require('./island_calls.cjs').createCalls(directory);
  },
  /** @type {(specifier: string, name: string, json: string, functions?: string) => string} */
  callSync: (specifier, name, json, functions) => calls.callNow(specifier, name, parseArguments(json, functions)),
  /** @type {(specifier: string, name: string, json: string, functions: string | undefined, id: number) => void} */
  call(specifier, name, json, functions, id) {
    const args = parseArguments(json, functions);
    calls.callThen(specifier, name, args, (result) => native.settle(id, true, result), (error) => native.settle(id, false, describe(error)));
  },
};

/** Node caches the working directory until its own `chdir`, and native code does not call that. */
function followNativeChdir() {
  const { cwd: cached, chdir } = process;
  const { cwd: actual } = internalBinding('process_methods');
  process.cwd = function wrappedCwd() {
    try {
      const directory = actual();
      if (directory !== cached()) chdir(directory);
    } catch {
      // The folder is gone, and Node would answer from its cache.
    }
    return cached();
  };
}

module.exports = { entries, followNativeChdir };
