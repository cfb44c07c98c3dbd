'use strict';
// Errors between compiled code and packages. A compiled error has a stand-in here, which holds a native
// function, its keeper, which holds the compiled error.

const { requireInternal } = require('./internals.cjs');

const { isNativeError } = requireInternal('internal/util/types');

/** @type {WeakMap<object, () => void>} */
const keepers = new WeakMap();
/** @type {WeakMap<() => void, object>} */
const standIns = new WeakMap();
/**
 * Compiled code cannot hold a stand-in, as that would be a cycle. It may still set a field on one
 * just before it throws, so the latest are held here.
 * @type {object[]}
 */
const latest = [];

/** @type {(keeper: () => void, copy: object) => object} */
function standInFor(keeper, copy) {
  const known = standIns.get(keeper);
  if (known !== undefined) return known;
  standIns.set(keeper, copy);
  keepers.set(copy, keeper);
  if (latest.push(copy) > 64) latest.shift();
  return copy;
}

/** @param {unknown} value */
const isError = (value) => isNativeError(value) || value instanceof Error;

/**
 * Has the keeper of a stand-in hand over its compiled error, and says whether `value` is an error.
 * @param {object} value
 */
function recall(value) {
  keepers.get(value)?.();
  return isError(value);
}

/**
 * Keys and values in turn. Getters are left alone, as they may do anything.
 * @param {Error} error
 */
function fieldsOf(error) {
  const own = Object.entries(Object.getOwnPropertyDescriptors(error));
  return [...own.flatMap(([key, field]) => ('value' in field ? [key, field.value] : [])), 'stack', error.stack];
}

module.exports = { fieldsOf, isError, recall, standInFor };
