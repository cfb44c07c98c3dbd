'use strict';
// Thrown values on their way to and from native code.

const { held, hold } = require('./held_values.cjs');
const { requireInternal } = require('./internals.cjs');

const { isNativeError } = requireInternal('internal/util/types');
const { parse, stringify } = JSON;
/** @type {Record<string, ErrorConstructor>} */
const CLASSES = Object.setPrototypeOf({ Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError }, null);

/**
 * Any property may be a getter that throws, and any value may refuse to become text.
 * @param {() => unknown} read
 */
function textOf(read) {
  try {
    const value = read();
    return value === undefined ? undefined : String(value).toWellFormed();
  } catch {
    return undefined;
  }
}

/** @param {any} value */
function messageOf(value) {
  return textOf(() => (isError(value) ? value.message : String(value))) ?? '';
}

/** @param {unknown} value */
function isError(value) {
  return isNativeError(value) || textOf(() => value instanceof Error) === 'true';
}

/** @param {any} value */
function describe(value) {
  const details = isError(value)
    ? { name: textOf(() => value.name) || 'Error', code: textOf(() => value.code), stack: textOf(() => value.stack) }
    : { name: '', json: textOf(() => stringify(value)) };
  return stringify({ ...details, message: messageOf(value), held: hold(value) });
}

/**
 * @param {string} description
 * @returns {unknown}
 */
function revive(description) {
  const { name, message, code, json, held: id } = parse(description);
  if (id !== null) return held(id);
  if (json !== null) return parse(json);
  const error = new (CLASSES[name] ?? Error)(message);
  if (error.name !== name) Object.defineProperty(error, 'name', { value: name, writable: true, configurable: true });
  error.stack = `${name}: ${message}\n    at <native code>`;
  return code === null ? error : Object.assign(error, { code });
}

/** @param {string | undefined} description */
function rethrow(description) {
  if (description !== undefined) throw revive(description); // node-do-not-add-exception-line
}

module.exports = { describe, messageOf, rethrow, revive };
