'use strict';
// Where the observer's records go: to the core's trace, to a file of their own, or back to a debugger.

const { stringify } = JSON;
const MAX_TEXT = 4096;

/** @type {(line: string) => void} */
let write = () => {};

/**
 * Half a surrogate pair is not text that a trace can hold.
 * @type {(key: string, value: unknown) => unknown}
 */
function wellFormed(_key, value) {
  return typeof value === 'string' ? value.slice(0, MAX_TEXT).toWellFormed() : value;
}

/** @param {typeof write} sink Gets each record as JSON, without its time. */
function recordWith(sink) {
  write = sink;
}

/**
 * @param {string} type
 * @param {object} fields
 */
function record(type, fields) {
  try {
    write(stringify({ __proto__: null, type, ...fields }, wellFormed));
  } catch {
    // A full disk or a broken built-in must not stop the program.
  }
}

module.exports = { record, recordWith };
