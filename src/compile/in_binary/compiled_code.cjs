'use strict';
// The parts of the language that a compiled program leaves to JavaScript when a value came from a
// package. The seam and `src/compile/scriptc` call them by name. The messages are V8's, for the same source.

const { inspect, types } = require('util');
const errors = require('./compiled_errors.cjs');
const imports = require('./compiled_imports.cjs');
const { global, whenSettled } = require('./island.cjs');

const { assign, defineProperty, entries, freeze, getPrototypeOf, hasOwn, keys, setPrototypeOf, values } = Object;

const ASYNC_FUNCTION = getPrototypeOf(async () => {});
const NOT_SPREADABLE = 'Spread syntax requires ...iterable[Symbol.iterator] to be a function';

/**
 * @param {any} value
 * @param {string} [complaint]
 * @returns {Iterable<unknown>}
 */
function iterable(value, complaint) {
  if (typeof value?.[Symbol.iterator] === 'function') return value;
  const shown = value === null || typeof value === 'number' || typeof value === 'boolean' ? ` ${value}` : '';
  throw new TypeError(complaint ?? `${typeof value}${shown} is not iterable (cannot read property Symbol(Symbol.iterator))`);
}

/** @type {Record<string, (left: any, right: any) => unknown>} */
const operators = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '===': (a, b) => a === b,
  '!==': (a, b) => a !== b,
  instanceof: (a, b) => a instanceof b,
  negate: (a) => -a,
  toNumber: (a) => +a,
  isTruthy: (a) => !!a,
};

/** @type {Record<string, (...operands: any[]) => unknown>} */
const constructs = {
  /** Packages tell by its prototype whether to await a function, or to give it a callback. */
  markAsync: (compiled) => setPrototypeOf(compiled, ASYNC_FUNCTION),
  /** Packages go by a function's name, and read the names of its parameters from its source. */
  describeFunction(compiled, name, source) {
    if (hasOwn(compiled, 'toString')) return compiled;
    defineProperty(compiled, 'toString', { value: () => source, writable: true, configurable: true });
    return defineProperty(compiled, 'name', { value: name });
  },
  length: (array) => array.length,
  toJson: (value) => JSON.stringify(value),
  inspect: (value, depth) => inspect(value, { depth }),
  evaluate: (source) => (0, eval)(source),
  url: (href) => new URL(href),
  typedArray: (name, bytes) => new (/** @type {any} */ (globalThis)[name])(bytes.buffer),
  whenSettled(value, settle) {
    whenSettled(value, settle);
  },
  templateStrings(...texts) {
    const raw = freeze(texts.splice(texts.length / 2));
    return freeze(defineProperty(texts, 'raw', { value: raw }));
  },
  defineGetter: (object, key, get) => defineProperty(object, key, { get, enumerable: true, configurable: true }),
  spreadInto: (object, source) => Object.defineProperties(object, Object.getOwnPropertyDescriptors({ ...source })),
  methodOf(object, key, spelling) {
    const method = object[key];
    if (typeof method !== 'function') throw new TypeError(`${spelling} is not a function`);
    return method;
  },
  callSpread(target, leading, spread, spelling) {
    const nullish = spread === undefined || spread === null;
    const complaint = nullish ? `${spelling} is not iterable (cannot read property ${spread})` : NOT_SPREADABLE;
    return target(...leading, ...iterable(spread, complaint));
  },
  iterate: (value) => iterable(value)[Symbol.iterator](),
  drain: (value, isSpread, complaint) => [...iterable(value, isSpread ? NOT_SPREADABLE : complaint)],
  /** For a pattern of `count` elements. Leaving the loop closes the iterator. */
  take(value, count) {
    const taken = [];
    if (count === 0) iterable(value)[Symbol.iterator]().return?.();
    else for (const element of iterable(value)) if (taken.push(element) === count) break;
    return taken;
  },
  refuseDestructuring(value, spelling, key) {
    const subject = key === undefined ? `'${spelling}'` : `property '${key}' of '${spelling}'`;
    throw new TypeError(`Cannot destructure ${subject} as it is ${value}.`);
  },
  refuseCast(value, type) {
    throw new TypeError(`a package's ${typeof value} cannot be cast to ${type}; keep it as any`);
  },
};

module.exports = {
  ...constructs,
  ...errors,
  ...imports,
  ...operators,
  assign,
  entries,
  global,
  hasOwn,
  helpers: () => module.exports,
  isArray: Array.isArray,
  isUint8Array: types.isUint8Array,
  keys,
  values,
};
