'use strict';
// Island objects that native code refers to by number.

/** @type {Map<number, any>} */
const values = new Map();
let lastId = 0;

/** @param {unknown} value */
function hold(value) {
  values.set(++lastId, value);
  return lastId;
}

/** @param {number} id */
function held(id) {
  return values.get(id);
}

/** @param {ArrayBuffer} ids Unsigned 64-bit integers. */
function release(ids) {
  for (const id of new BigUint64Array(ids)) values.delete(Number(id));
}

module.exports = { held, hold, release };
