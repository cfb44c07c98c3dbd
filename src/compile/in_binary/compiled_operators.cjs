'use strict';
// The operators that a compiled program leaves to JavaScript when an operand came from a package.

/** @type {Record<string, (left: any, right: any) => unknown>} */
const binary = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
  '>>>': (a, b) => a >>> b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a == b,
  '!=': (a, b) => a != b,
  '===': (a, b) => a === b,
  '!==': (a, b) => a !== b,
  in: (a, b) => a in b,
  instanceof: (a, b) => a instanceof b,
  delete: (object, key) => delete object[key],
};

/** @type {Record<string, (operand: any) => unknown>} */
const unary = {
  '~': (a) => ~a,
  '++': (a) => (typeof a === 'bigint' ? a + 1n : +a + 1),
  '--': (a) => (typeof a === 'bigint' ? a - 1n : a - 1),
  negate: (a) => -a,
  toNumber: (a) => +a,
  toNumeric: (a) => (typeof a === 'bigint' ? a : +a),
  isTruthy: (a) => !!a,
  isNullish: (a) => a === undefined || a === null,
  isThenable: (a) => typeof a?.then === 'function',
  /** What `for…in` visits. */
  keysIn(object) {
    const keys = [];
    for (const key in object) keys.push(key);
    return keys;
  },
};

module.exports = { ...binary, ...unary };
