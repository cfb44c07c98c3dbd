'use strict';
// Ways to see a call without changing it. Functions are replaced by proxies, which keep their names and lengths.

const { requireInternal } = require('./internals.cjs');
const { placeBelow } = require('./places.cjs');

const { apply } = Reflect;

/** @typedef {(original: Function, receiver: any, args: any[]) => unknown} Trap */

/**
 * A program may have broken any built-in, and must run as it would unobserved.
 * @param {() => void} observe
 */
function quietly(observe) {
  try {
    observe();
  } catch {
    // The record is left out.
  }
}

/**
 * Has `trap` make each call. A method that `owner` inherits is looked up at each call, as a program may patch it.
 * @type {(owner: any, name: string, trap: Trap) => void}
 */
function wrap(owner, name, trap) {
  if (Object.hasOwn(owner, name)) {
    owner[name] = new Proxy(owner[name], { apply: trap });
    return;
  }
  const parent = Object.getPrototypeOf(owner);
  const value = new Proxy(parent[name], { apply: (_first, receiver, args) => trap(parent[name], receiver, args) });
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

/**
 * Tells `observe` of each call before it is made.
 * @param {any} owner
 * @param {string} name
 * @param {(args: any[], place: () => import('./places.cjs').Place, receiver: any) => void} observe
 */
function intercept(owner, name, observe) {
  /** @type {Trap} */
  function trap(original, receiver, args) {
    quietly(() => observe(args, () => placeBelow(trap), receiver));
    return apply(original, receiver, args);
  }
  wrap(owner, name, trap);
}

/**
 * Gives `patch` one of Node's modules before anyone else has it. Loading it now would slow each start.
 * @param {string} id
 * @param {(exports: any) => void} patch
 */
function whenLoaded(id, patch) {
  const builtin = requireInternal('internal/bootstrap/realm').BuiltinModule.map.get(id);
  if (builtin.loaded) return patch(builtin.exports);
  builtin.compileForInternalLoader = () => {
    delete builtin.compileForInternalLoader;
    patch(builtin.compileForInternalLoader());
    return builtin.exports;
  };
}

module.exports = { intercept, quietly, whenLoaded, wrap };
