'use strict';

/** @type {(number: number, double: (number: number) => number) => number} */
exports.start = (number, double) => {
  process.on('exit', () => console.log('node: exit, one of', process.listenerCount('exit')));
  process.nextTick(() => console.log('node: tick'));
  return double(number);
};

/** @type {(text: string) => Promise<string>} */
exports.digest = async (text) => Buffer.from(await crypto.subtle.digest('SHA-256', Buffer.from(text))).toString('hex', 0, 4);
