'use strict';
// The values that native code holds, and how they are written on the page that both sides see.
// `src/value/tape.rs` and `src/value/page.rs` are the other half.

const { Tag } = require('./tape_codes.cjs');

const { ATTACHED, BOOLEAN, HELD_BIG_INT, HELD_FUNCTION, HELD_OBJECT, HELD_STRING, HELD_SYMBOL, NULL, NUMBER, SHORT_TEXT, SLOT, UNDEFINED } = Tag;
const LONGEST_SHORT_TEXT = 40;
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

function word() {
  return tape.words[tape.at++] | 0;
}

/** @type {(tag: number, number: number) => unknown} An operand that is all in its two words. */
function unattached(tag, number) {
  if (tag === SLOT) return table[number | 0];
  if (tag === NUMBER) return number;
  if (tag === UNDEFINED) return undefined;
  return tag === NULL ? null : number !== 0;
}

/** @returns {any} */
function operand() {
  const { words, at } = tape;
  const tag = words[at] | 0;
  tape.at = at + 2;
  return tag !== ATTACHED ? unattached(tag, words[at + 1]) : tape.attachment();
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
  if (length > LONGEST_SHORT_TEXT) return putHeld(at, HELD_STRING, text);
  for (let index = 0; index < length; index++) {
    const code = text.charCodeAt(index);
    if (code > 127) return putHeld(at, HELD_STRING, text);
    page[at + 2 + index] = code;
  }
  return putWords(at, SHORT_TEXT, length) + length;
}

/**
 * Gives native code a value, and returns where the next one goes.
 * @type {(at: number, value: unknown) => number}
 */
function put(at, value) {
  if (typeof value === 'number') return putWords(at, NUMBER, value);
  if (value === undefined) return putWords(at, UNDEFINED, 0);
  if (typeof value === 'object') return value === null ? putWords(at, NULL, 0) : putHeld(at, HELD_OBJECT, value);
  if (typeof value === 'string') return putText(at, value);
  if (typeof value === 'boolean') return putWords(at, BOOLEAN, value ? 1 : 0);
  if (typeof value === 'function') return putHeld(at, HELD_FUNCTION, value);
  return putHeld(at, typeof value === 'symbol' ? HELD_SYMBOL : HELD_BIG_INT, value);
}

module.exports = { MAX_VALUES, operand, operands, page, put, release, store, tape, unattached, word };
