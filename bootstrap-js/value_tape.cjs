'use strict';
// The values that native code holds, and how they are written on the page that both sides see.
// `src/value/tape.rs` and `src/value/page.rs` are the other half, and have the same numbers.

const SHORT_TEXT = 40;
/** As many values as are sure to fit on the page. */
const MAX_VALUES = 64;

const page = new Float64Array(4096);
/** @type {unknown[]} By slot. Native code hands out the odd ones. */
const table = [undefined];
/** @type {number[]} */
const freeSlots = [];
let slotsMade = 0;

/** The tape that is being read, and how far. */
const tape = {
  words: page,
  at: 0,
  /** @type {() => any} Gives the tape's next operand that is not a number. */
  attachment: () => undefined,
};

/**
 * @param {number} slot
 * @param {unknown} value
 */
function store(slot, value) {
  // A gap would turn the table into a dictionary.
  while (table.length < slot) table[table.length] = undefined;
  table[slot] = value;
}

/** @param {number} slot */
function release(slot) {
  store(slot, undefined);
  if ((slot & 1) === 0) freeSlots.push(slot);
}

/** @typedef {{ slot: number, value: unknown }} Loan A value that is out of the table, until `value` is undefined. */

/** @type {(slot: number) => Loan | undefined} Nothing if it is out already. */
function takeOut(slot) {
  const value = table[slot];
  table[slot] = undefined;
  return value === undefined ? undefined : { slot, value };
}

/** @param {Loan} loan */
function putBack(loan) {
  if (loan.value !== undefined) table[loan.slot] = loan.value;
  loan.value = undefined;
}

function word() {
  return tape.words[tape.at++] | 0;
}

/** @type {(tag: number, number: number) => unknown} An operand that is all in its two words. */
function unattached(tag, number) {
  if (tag === 4) return table[number | 0];
  if (tag === 3) return number;
  if (tag === 0) return undefined;
  return tag === 1 ? null : number !== 0;
}

/** @returns {any} */
function operand() {
  const { words, at } = tape;
  const tag = words[at] | 0;
  tape.at = at + 2;
  return tag < 5 ? unattached(tag, words[at + 1]) : tape.attachment();
}

/** @param {number} count */
function operands(count) {
  switch (count) {
    case 0: return [];
    case 1: return [operand()];
    case 2: return [operand(), operand()];
  }
  const list = [];
  for (let index = 0; index < count; index++) list[index] = operand();
  return list;
}

/** @type {(at: number, tag: number, number: number) => number} */
function putWords(at, tag, number) {
  page[at] = tag;
  page[at + 1] = number;
  return at + 2;
}

/** @type {(at: number, tag: number, value: unknown) => number} */
function putHeld(at, tag, value) {
  const slot = freeSlots.pop() ?? 2 * slotsMade++;
  store(slot, value);
  return putWords(at, tag, slot);
}

/** @type {(at: number, text: string) => number} */
function putText(at, text) {
  const { length } = text;
  if (length > SHORT_TEXT) return putHeld(at, 4, text);
  for (let index = 0; index < length; index++) {
    const code = text.charCodeAt(index);
    if (code > 127) return putHeld(at, 4, text);
    page[at + 2 + index] = code;
  }
  return putWords(at, 9, length) + length;
}

/**
 * Gives native code a value, and returns where the next one goes.
 * @type {(at: number, value: unknown) => number}
 */
function put(at, value) {
  if (typeof value === 'number') return putWords(at, 3, value);
  if (value === undefined) return putWords(at, 0, 0);
  if (typeof value === 'object') return value === null ? putWords(at, 1, 0) : putHeld(at, 7, value);
  if (typeof value === 'string') return putText(at, value);
  if (typeof value === 'boolean') return putWords(at, 2, value ? 1 : 0);
  if (typeof value === 'function') return putHeld(at, 8, value);
  return putHeld(at, typeof value === 'symbol' ? 5 : 6, value);
}

module.exports = { MAX_VALUES, operand, operands, page, put, putBack, release, store, takeOut, tape, unattached, word };
