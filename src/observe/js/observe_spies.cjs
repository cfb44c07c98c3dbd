'use strict';
// Sees which listeners of `process` an emit calls, whoever's `emit` that is. For as long as it takes the emit
// to read the list, the list holds a spy in each listener's place.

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
 * @template {{ id: number, raw: Function & { listener?: Function } }} Entry
 * @param {string} name
 * @param {Entry[]} entries The event's list.
 * @param {(entry: Entry) => void} onCall
 */
function spyOn(name, entries, onCall) {
  observer?.onEmit(name, entries.length);
  const table = /** @type {any} */ (process)._events;
  const stored = table?.[name];
  /** @type {Function[]} */
  const spies = [];
  for (let i = 0; i < entries.length; i++) {
    const entry = entries[i];
    /** @type {(this: unknown) => unknown} */
    const spy = function () {
      removeSpies();
      onCall(entry);
      const result = apply(entry.raw, this, arguments);
      observer?.onReturn(name, entry.id, result, i === spies.length - 1);
      return result;
    };
    spies[i] = Object.assign(spy, { listener: entry.raw.listener ?? entry.raw });
  }
  const standIn = spies.length > 1 ? spies : spies[0];
  function removeSpies() {
    if (standIn !== undefined && table[name] === standIn) table[name] = stored;
  }
  if (standIn !== undefined) table[name] = standIn;
  return removeSpies;
}

module.exports = { observeEmits, spyOn };
