'use strict';
// Carries out what native code has written on its tape, and calls native functions.
// A statement's operands are all read before the program's code runs, as that may start a new tape.

const { MAX_VALUES, operand, operands, page, put, release, store, tape, unattached, word } = require('./value_tape.cjs');
const { describe, revive } = require('./errors.cjs');
const { requireInternal } = require('./internals.cjs');
const { Definition, Operation, Tag, Upkeep } = require('./tape_codes.cjs');

const { LONG, RELEASE } = Upkeep;
const { ARRAY, FUNCTION, JSON: PARSED, OBJECT, PROMISE, SAME } = Definition;
const { BYTES, CALL, CALL_METHOD, CONSTRUCT, GET, RETHROW, RETURN, REVIVE, SCRIPT, SET, TEXT, THROW } = Operation;
const { ATTACHED } = Tag;

const { isAnyArrayBuffer } = requireInternal('internal/util/types');
const { apply, construct, defineProperty } = Reflect;
const { parse } = JSON;

/**
 * The functions of `src/value/crossing.rs`.
 * @typedef {object} Core
 * @property {() => void} call Takes its arguments from the page, and leaves a tape.
 * @property {(standIn: Function) => Function} adopt Takes its id from the page. Answers with an earlier stand-in, if that is alive.
 * @property {() => unknown} attachment
 */

/** @type {Core} */
let core;

/** As an id, it has the closures of collected functions dropped. The tape says whether any others are left. */
const COLLECTED = -1;

let awaitsCollection = false;
const collections = new FinalizationRegistry(() => {
  awaitsCollection = false;
  page[0] = COLLECTED;
  core.call();
  if (run()) sweepAfterCollection();
});

function sweepAfterCollection() {
  if (!awaitsCollection) collections.register({}, undefined);
  awaitsCollection = true;
}

/**
 * The function that JavaScript sees in place of a native one.
 * @param {number} id
 * @param {number} length
 * @param {number} limit It has no use for more arguments than this.
 */
function standInFor(id, length, limit) {
  /** @param {any[]} args */
  function nativeFunction(...args) {
    const count = args.length < limit ? args.length : limit;
    page[0] = id;
    page[1] = count;
    if (count > MAX_VALUES) put(2, args);
    else for (let index = 0, at = 2; index < count; index++) at = put(at, args[index]);
    core.call();
    // Most tapes are only a result, which needs no loop.
    return page[0] === RETURN && page[2] !== ATTACHED ? unattached(page[2] | 0, page[3]) : run();
  }
  page[0] = id; // That word of the tape has been read.
  const standIn = core.adopt(nativeFunction);
  if (standIn === nativeFunction && length > 0) defineProperty(standIn, 'length', { value: length });
  sweepAfterCollection();
  return standIn;
}

/** @param {number} count Of keys and values together. */
function newObject(count) {
  /** @type {Record<PropertyKey, unknown>} */
  const object = {};
  for (; count > 0; count -= 2) {
    const key = operand();
    const value = operand();
    if (key === '__proto__') defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
    else object[key] = value;
  }
  return object;
}

/** @param {number} slot For the function that settles it. */
function newPromise(slot) {
  return new Promise((fulfil, reject) => {
    store(slot, (/** @type {boolean} */ fulfilled, /** @type {unknown} */ value) => (fulfilled ? fulfil : reject)(value));
  });
}

/** @type {(receiver: any, key: PropertyKey, args: unknown[]) => unknown} */
function callMethod(receiver, key, args) {
  const method = receiver[key];
  if (typeof method !== 'function') throw new TypeError(`${String(key)} is not a function`);
  return apply(method, receiver, args);
}

/** @type {(target: unknown, receiver: unknown, args: unknown[]) => unknown} */
function call(target, receiver, args) {
  if (typeof target !== 'function') throw new TypeError(`${target === null ? null : typeof target} is not a function`);
  return apply(target, receiver, args);
}

/** @type {(object: any, key: PropertyKey, value: unknown) => void} */
function set(object, key, value) {
  object[key] = value;
}

/** @param {any} value */
function bytesOf(value) {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (isAnyArrayBuffer(value)) return new Uint8Array(value);
  throw new TypeError(`expected a Buffer, a typed array or an ArrayBuffer, got ${typeof value}`);
}

/**
 * Reads a tape to its end, and returns the result of its last statement.
 * @returns {unknown}
 */
function run() {
  tape.words = page;
  tape.at = 0;
  for (;;) {
    const code = word();
    const count = word();
    // V8 tries named cases in turn, so the commonest come first.
    switch (code) {
      case CALL: return call(operand(), operand(), operands(count - 2));
      case RELEASE: release(count); break;
      case CALL_METHOD: return callMethod(operand(), operand(), operands(count - 2));
      case GET: return operand()[operand()];
      case RETURN: return operand();
      case SET: return set(operand(), operand(), operand());
      case SAME: store(operand() | 0, operand()); break;
      case PARSED: store(operand() | 0, parse(operand())); break;
      case OBJECT: store(operand() | 0, newObject(count - 1)); break;
      case ARRAY: store(operand() | 0, operands(count - 1)); break;
      case FUNCTION: store(operand() | 0, standInFor(operand(), operand(), operand())); break;
      case PROMISE: store(operand() | 0, newPromise(operand() | 0)); break;
      case CONSTRUCT: return construct(operand(), operands(count - 1));
      case TEXT: return String(operand());
      case BYTES: return bytesOf(operand());
      case SCRIPT: return require(operand());
      case REVIVE: return revive(operand());
      case LONG:
        tape.words = new Float64Array(tape.attachment().buffer);
        tape.at = 0;
        break;
      case THROW: throw operand(); // node-do-not-add-exception-line
      case RETHROW: throw revive(operand()); // node-do-not-add-exception-line
      default: throw new RangeError(`the tape has no operation ${code}`);
    }
  }
}

/** @type {(call: Core['call'], adopt: Core['adopt'], attachment: Core['attachment']) => void} */
function connect(call, adopt, attachment) {
  core = { call, adopt, attachment };
  tape.attachment = attachment;
}

function callFromNativeCode() {
  let result;
  try {
    result = run();
  } catch (error) {
    result = describe(error);
    page[0] = 1;
    return result;
  }
  page[0] = 0;
  put(1, result);
  return result;
}

module.exports = { callFromNativeCode, connect, page };
