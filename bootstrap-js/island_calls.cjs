'use strict';
// What a call into the island means. `#island` uses this very file under stock Node, so both find
// the same module, copy the same values and take the same number of microtasks.

const Module = require('module');
const { join } = require('path');

const { apply } = Reflect;
const { parse, stringify } = JSON;

/** As deep as compiled code reads JSON. V8 writes somewhat deeper, and then says only that its stack is full. */
const MAX_DEPTH = 1000;

/** @param {unknown} value */
function isTooDeep(value) {
  let level = [value];
  for (let depth = 0; depth <= MAX_DEPTH && level.length > 0; depth++) {
    level = [...new Set(level.flatMap((each) => (typeof each === 'object' && each !== null ? Object.values(each) : [])))];
  }
  return level.length > 0;
}

/** @param {unknown} value */
function toJson(value) {
  try {
    return stringify(value) ?? 'null';
  } catch (error) {
    if (!(error instanceof RangeError && isTooDeep(value))) throw error;
    throw new RangeError(`a JSON value is nested deeper than the limit of ${MAX_DEPTH} levels`, { cause: error });
  }
}

/**
 * @param {any} exports
 * @param {string} specifier
 * @param {string} name
 * @param {unknown[]} args
 */
function callExport(exports, specifier, name, args) {
  // A CommonJS module's default export is the module itself.
  const target = exports?.[name] ?? (name === 'default' ? exports : undefined);
  if (typeof target !== 'function') throw new TypeError(`${specifier} exports no function named ${name}`);
  return apply(target, exports, args);
}

/** @param {string} baseDirectory The absolute folder from which specifiers resolve. */
function createCalls(baseDirectory) {
  const filename = join(baseDirectory, '[program]');
  const requireHere = Module.createRequire(filename);
  /** @type {Map<string, unknown>} */
  const loaded = new Map();

  /**
   * `import()`, as a module in the base folder would call it.
   * @param {string} specifier
   * @returns {Promise<unknown>}
   */
  function importHere(specifier) {
    /** @type {any} */
    const module = new Module(filename);
    module._compile('module.exports = (specifier) => import(specifier)', filename);
    return module.exports(specifier);
  }

  /**
   * A package may offer only an `import` entry, which `require` can load but does not look for.
   * @param {string} specifier
   */
  function resolve(specifier) {
    try {
      return requireHere.resolve(specifier);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'ERR_PACKAGE_PATH_NOT_EXPORTED') throw error;
      return requireHere.resolve(specifier, /** @type {any} */ ({ conditions: new Set(['node', 'import']) }));
    }
  }

  /** @param {string} specifier */
  function load(specifier) {
    if (!loaded.has(specifier)) loaded.set(specifier, requireHere(resolve(specifier)));
    return loaded.get(specifier);
  }

  /** @type {(specifier: string, name: string, args: unknown[]) => unknown} */
  const invoke = (specifier, name, args) => callExport(load(specifier), specifier, name, args);

  /** @type {(specifier: string, name: string, args: unknown[]) => unknown} */
  function invokeOrImport(specifier, name, args) {
    try {
      return invoke(specifier, name, args);
    } catch (error) {
      if (loaded.has(specifier) || /** @type {any} */ (error)?.code !== 'ERR_REQUIRE_ASYNC_MODULE') throw error;
      return importHere(specifier).then((exports) => {
        loaded.set(specifier, exports);
        return callExport(exports, specifier, name, args);
      });
    }
  }

  /**
   * Calls at once, and reports the awaited result as JSON text.
   * @type {(specifier: string, name: string, args: unknown[], fulfil: (json: string) => void, reject: (error: unknown) => void) => Promise<void>}
   */
  async function callThen(specifier, name, args, fulfil, reject) {
    let json;
    try {
      json = toJson(await invokeOrImport(specifier, name, args));
    } catch (error) {
      return reject(error);
    }
    return fulfil(json);
  }

  /** @type {(specifier: string, name: string, args: unknown[]) => string} */
  const callNow = (specifier, name, args) => toJson(invoke(specifier, name, args));

  return {
    callNow,
    callThen,
    importHere,
    load,
    /** @type {(specifier: string, name: string, ...args: unknown[]) => unknown} */
    callSync: (specifier, name, ...args) => parse(callNow(specifier, name, parse(toJson(args)))),
    /** @type {(specifier: string, name: string, ...args: unknown[]) => Promise<unknown>} */
    call: (specifier, name, ...args) => new Promise((fulfil, reject) => {
      callThen(specifier, name, parse(toJson(args)), (json) => fulfil(parse(json)), reject);
    }),
  };
}

module.exports = { createCalls, toJson };
