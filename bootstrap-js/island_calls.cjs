'use strict';
// What a call by name means, for `#island` and `@scriptc/node`. Stock Node and a binary use this very file, so
// both find the same module, copy the same values and take the same number of microtasks.

const Module = require('module');
const { join, resolve: resolvePath } = require('path');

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

/** `@scriptc/node` calls this module of ours through `#island`. */
const RELAY = 'procstate:relay';

/** @typedef {[] | [unknown]} Parcel A value in JSON, which has no `undefined`. */

/** @type {(value: unknown) => Parcel} */
const pack = (value) => (value === undefined ? [] : [value]);

/** @type {(thrown: any) => never} An error crosses as a new one, with its class, message and code. */
function throwAnew(thrown) {
  const Class = [TypeError, RangeError, SyntaxError].find((each) => thrown instanceof each) ?? Error;
  const error = new Class(thrown instanceof Error ? thrown.message : String(thrown));
  throw typeof thrown?.code === 'string' ? Object.assign(error, { code: thrown.code }) : error;
}

/**
 * The exports of RELAY.
 * @param {string} baseDirectory
 */
function createRelay(baseDirectory) {
  /** @type {Map<string, ReturnType<typeof createInvoker>>} */
  const byFolder = new Map();
  /** @param {string} folder */
  function from(folder) {
    const invoker = byFolder.get(folder) ?? createInvoker(resolvePath(baseDirectory, folder));
    byFolder.set(folder, invoker);
    return invoker;
  }
  /** @typedef {[folder: string, specifier: string, name: string, ...parcels: Parcel[]]} Request */
  return {
    /** @type {(...request: Request) => Parcel} */
    callSync(folder, specifier, name, ...parcels) {
      try {
        /** @type {any} */
        const result = from(folder).invoke(specifier, name, parcels.map(([value]) => value));
        if (typeof result?.then !== 'function') return pack(result);
        result.then(undefined, () => {});
        throw new TypeError(`${name} of ${specifier} returned a promise, so it needs call and not callSync`);
      } catch (thrown) {
        return throwAnew(thrown);
      }
    },
    /** @type {(...request: Request) => Promise<Parcel>} */
    async call(folder, specifier, name, ...parcels) {
      try {
        return pack(await from(folder).invokeOrImport(specifier, name, parcels.map(([value]) => value)));
      } catch (thrown) {
        return throwAnew(thrown);
      }
    },
  };
}

/** @param {string} baseDirectory The absolute folder from which specifiers resolve. */
function createInvoker(baseDirectory) {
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
    if (!loaded.has(specifier)) loaded.set(specifier, specifier === RELAY ? createRelay(baseDirectory) : requireHere(resolve(specifier)));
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

  return { importHere, invoke, invokeOrImport, load };
}

/** @param {string} baseDirectory The absolute folder from which specifiers resolve. */
function createCalls(baseDirectory) {
  const { importHere, invoke, invokeOrImport, load } = createInvoker(baseDirectory);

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

  /** @type {(specifier: string, name: string, ...args: unknown[]) => any} */
  const callSync = (specifier, name, ...args) => parse(callNow(specifier, name, parse(toJson(args))));

  /** @type {(specifier: string, name: string, ...args: unknown[]) => Promise<any>} */
  const call = (specifier, name, ...args) => new Promise((fulfil, reject) => {
    callThen(specifier, name, parse(toJson(args)), (json) => fulfil(parse(json)), reject);
  });

  /**
   * `@scriptc/node`, as a module in `folder` has it. src/compile/supplied/calls.mts is its compiled form.
   * @param {string} folder
   */
  const forModule = (folder) => ({
    /** @type {typeof callSync} */
    callSync: (specifier, name, ...args) => callSync(RELAY, 'callSync', folder, specifier, name, ...args.map(pack))[0],
    /** @type {typeof call} */
    call: (specifier, name, ...args) => call(RELAY, 'call', folder, specifier, name, ...args.map(pack)).then(([value]) => value),
  });

  return { call, callNow, callSync, callThen, forModule, importHere, load };
}

module.exports = { createCalls, toJson };
