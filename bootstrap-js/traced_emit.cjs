'use strict';
// Records which listeners an emit calls, whoever's `emit` that is. For as long as it takes the emit
// to read the list, the list holds a spy in each listener's place.

const { messageOf } = require('./errors.cjs');
const { native } = require('./internals.cjs');
const { siteOfError } = require('./places.cjs');

const { apply } = Reflect;

/**
 * @typedef {object} Observer
 * @property {(name: string, listeners: number) => void} onEmit
 * @property {(name: string, id: number, result: unknown, isLast: boolean) => void} onReturn
 */

/** @type {Observer | undefined} */
let observer;

/** @param {Observer} given */
function observeEmits(given) {
  observer = given;
}

/**
 * Returns the function that takes the spies out, which the first of them calls too.
 * @param {import('./listener_lists.cjs').List} list
 * @param {ArrayLike<unknown>} args The event's name, and what its listeners get.
 */
function plantSpies(list, { 1: first, 2: second }) {
  if (list.name === 'uncaughtException') native.traceUncaught(second === 'unhandledRejection', messageOf(first), siteOfError(first));
  native.traceEmit(list.key, typeof first === 'number' ? first : undefined);
  observer?.onEmit(list.name, list.entries.length);
  const table = /** @type {any} */ (process)._events;
  const stored = table[list.name];
  /** @type {Function[]} */
  const spies = [];
  for (let i = 0; i < list.entries.length; i++) {
    const entry = list.entries[i];
    /** @type {(this: unknown) => unknown} */
    const spy = function () {
      removeSpies();
      if (!entry.spent) {
        if (entry.once) list.expire(entry);
        native.traceCall(list.key, entry.id);
      }
      const result = apply(entry.raw, this, arguments);
      observer?.onReturn(list.name, entry.id, result, i === spies.length - 1);
      return result;
    };
    spies[i] = Object.assign(spy, { listener: entry.raw.listener ?? entry.raw });
  }
  const standIn = spies.length > 1 ? spies : spies[0];
  function removeSpies() {
    if (standIn !== undefined && table[list.name] === standIn) table[list.name] = stored;
  }
  if (standIn !== undefined) table[list.name] = standIn;
  return removeSpies;
}

module.exports = { observeEmits, plantSpies };
