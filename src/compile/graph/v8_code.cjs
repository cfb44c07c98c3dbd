'use strict';
// Compiles modules as Node will, without running them.

const { setFlagsFromString } = require('node:v8');
const vm = require('node:vm');
const { request } = require('./tools.cjs');

const PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname'];

/** V8 would compile a function at its first call. In a larger module, too many are never called for that to be saved. */
const WHOLE_UP_TO = 256 * 1024;

/** @type {<Result>(source: string, compile: () => Result) => Result} */
function withFunctions(source, compile) {
  if (!request.stores || source.length > WHOLE_UP_TO) return compile();
  setFlagsFromString('--no-lazy');
  try {
    return compile();
  } finally {
    // The code is labelled with the flags when it is saved.
    setFlagsFromString('--lazy');
  }
}

/**
 * @typedef {object} Compiled
 * @property {Buffer | undefined} code
 * @property {readonly string[]} imports Those of its `import` and `export` statements.
 */

/**
 * Throws the module's syntax error.
 * @type {(source: string, format: 'module' | 'commonjs') => Compiled}
 */
function compile(source, format) {
  if (format === 'module') {
    /** @type {any} */
    const module = withFunctions(source, () => new vm.SourceTextModule(source, { identifier: 'module' }));
    return { code: module.createCachedData(), imports: module.dependencySpecifiers };
  }
  return { code: codeOfFunction(source, PARAMETERS), imports: [] };
}

/** @type {(body: string, parameters: string[]) => Buffer | undefined} */
function codeOfFunction(body, parameters) {
  const options = { filename: 'module' };
  withFunctions(body, () => vm.compileFunction(body, parameters, options));
  // V8 remembers the function, so this only saves it.
  return vm.compileFunction(body, parameters, { ...options, produceCachedData: true }).cachedData;
}

module.exports = { codeOfFunction, compile };
