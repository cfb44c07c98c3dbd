'use strict';

/** @param {number} number */
exports.double = (number) => 2 * number;

/** @param {number} number */
exports.doubleLater = (number) => new Promise((resolve) => { setImmediate(resolve, 2 * number); });

/** @param {number} number */
exports.refuse = (number) => {
  throw new RangeError(String(2 * number));
};
