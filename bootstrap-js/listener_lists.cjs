'use strict';
// Keeps the core's listener lists the same as `process`'s arrays, by telling it of each edit to
// them. This file looks up no array method, since a program may have replaced them.

const { internalBinding, native, tracing } = require('./internals.cjs');
const { emitting, registered, unregistered } = require('./native_listeners.cjs');

const callSite = tracing ? require('./observe_process.cjs').callSite : undefined;
const { signals } = internalBinding('constants').os;
const { apply } = Reflect;
const { indexOf, pop, shift, splice, unshift } = Array.prototype;
/** Why a registration was removed, as the core numbers the reasons. */
const [OFF, ALL, UNSEEN, EXPIRED] = [0, 1, 2, 3];

/** @typedef {Function & { listener?: Function }} Raw What an array holds: a function or its once wrapper. */
/** @typedef {{ id: number, raw: Raw, once: boolean, spent: boolean, loan?: Parameters<typeof unregistered>[0] }} Entry */

/** @type {Raw[]} */
const NO_LISTENERS = [];

/** The wrappers that `once` has made, which a program may take out and put back. @type {WeakSet<Raw>} */
const onceWrappers = new WeakSet();
/** The ids of those that were registered before Node loaded, which an emit from then may still reach. @type {WeakMap<Raw, number>} */
const adoptedWrappers = new WeakMap();

class List {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.key = native.eventKey(name);
    /** @type {number | undefined} If the event is a signal. */
    this.number = signals[name];
    /** @type {Entry[]} What the core holds, in its order. */
    this.entries = [];
    /** Why entries are leaving just now. */
    this.reason = OFF;
    /** The function that `once` is wrapping just now. @type {unknown} */
    this.addingOnce = undefined;
    this.editIsNative = false;
    /** Whether island code has ever been given the list's functions. */
    this.isExposed = false;
    /** The id of a registration from before Node loaded that is about to be added. */
    this.adoptedId = 0;
    /** While an emit is traced. @type {(() => void) | undefined} */
    this.removeSpies = undefined;
  }

  /** @returns {Raw[]} */
  actual() {
    const stored = /** @type {any} */ (process)._events?.[this.name];
    if (stored === undefined) return NO_LISTENERS;
    return typeof stored === 'function' ? [stored] : stored;
  }

  /**
   * @param {Raw} raw
   * @param {boolean} prepend
   */
  add(raw, prepend) {
    if (this.addingOnce !== undefined && raw.listener === this.addingOnce) onceWrappers.add(raw);
    const once = raw.listener !== undefined && onceWrappers.has(raw);
    const listener = (once && raw.listener) || raw;
    const loan = registered(listener);
    const id = this.adoptedId || native.add(this.key, prepend, once, loan?.identity, callSite && (listener.name || undefined), callSite?.());
    if (once && this.adoptedId) adoptedWrappers.set(raw, id);
    this.adoptedId = 0;
    const entry = { id, raw, once, spent: false, loan };
    if (prepend) apply(unshift, this.entries, [entry]);
    else this.entries[this.entries.length] = entry;
  }

  /**
   * @param {number} index
   * @param {number} reason
   */
  remove(index, reason) {
    const { entries } = this;
    const entry = entries[index];
    if (index === entries.length - 1) apply(pop, entries, []);
    else if (index === 0) apply(shift, entries, []);
    else apply(splice, entries, [index, 1]);
    this.report(entry, reason);
  }

  /**
   * @param {Entry} entry It has left `entries`.
   * @param {number} reason
   */
  report({ id, once, loan }, reason) {
    native.remove(this.key, id, reason);
    const isSpent = once && emitting.name === this.name;
    if (loan) unregistered(loan, !this.editIsNative && !isSpent && (reason !== ALL || this.isExposed));
  }

  /** @param {Entry} entry A once entry, whose wrapper is about to take itself out of the array. */
  expire(entry) {
    entry.spent = true;
    const index = apply(indexOf, this.entries, [entry]);
    if (index >= 0) this.remove(index, EXPIRED);
  }

  /**
   * Follows one edit that has just been made, at no more than that edit's own cost.
   * @param {boolean} prepended
   */
  follow(prepended) {
    const actual = this.actual();
    const { entries } = this;
    const count = entries.length;
    if (actual.length === count + 1 && (count === 0 || actual[prepended ? 1 : 0] === entries[0].raw)) {
      this.add(actual[prepended ? 0 : count], prepended);
    } else if (actual.length === count - 1) {
      let index = count - 1;
      while (index > 0 && actual[index - 1] === entries[index].raw) index--;
      // Of equal neighbours, Node removes the rightmost.
      while (index + 1 < count && entries[index + 1].raw === entries[index].raw) index++;
      this.remove(index, this.reason);
    } else if (actual.length !== count) {
      this.reconcile();
    }
  }

  /** Finds every difference, however it was made, and says whether there was one. */
  reconcile() {
    const actual = this.actual();
    const before = this.entries;
    let same = 0;
    while (same < actual.length && same < before.length && actual[same] === before[same].raw) same++;
    if (same === actual.length && same === before.length) return false;

    // The core adds only at the ends, so keep one stretch of the array and register the rest anew.
    let first = 0;
    while (first < actual.length && before.length > 0 && actual[first] !== before[0].raw) first++;
    if (first === actual.length) first = 0;
    /** @type {Entry[]} */
    const kept = [];
    for (let i = 0; i < before.length; i++) {
      if (before[i].raw === actual[first + kept.length]) kept[kept.length] = before[i];
      else this.report(before[i], this.reason === ALL ? ALL : UNSEEN);
    }
    const keptCount = kept.length;
    this.entries = kept;
    for (let i = first + keptCount; i < actual.length; i++) this.add(actual[i], false);
    for (let i = first - 1; i >= 0; i--) this.add(actual[i], true);
    return true;
  }
}

/** @type {Record<string, List | null>} Null until first use. */
const byName = Object.create(null);
/** Each edit asks for its list several times. @type {List | undefined} */
let latest;
for (const name of [...Object.keys(signals), 'exit', 'beforeExit', 'uncaughtException', 'unhandledRejection']) byName[name] = null;

/**
 * The list of an event that the core owns.
 * @param {unknown} name
 */
function listOf(name) {
  if (typeof name !== 'string') return undefined;
  if (latest?.name === name) return latest;
  const list = byName[name];
  return list === undefined ? undefined : (latest = list ?? (byName[name] = new List(name)));
}

/** @param {string} name An event that the core is known to own. */
function ownedList(name) {
  return /** @type {List} */ (listOf(name));
}

module.exports = { adoptedWrappers, ALL, EXPIRED, List, listOf, onceWrappers, ownedList };
