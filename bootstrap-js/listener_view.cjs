'use strict';
// `process`'s listener arrays are the island's view of the core's lists. This file tells the core
// of each edit to them. It looks up no array method, since a program may have replaced them.

const { internalBinding, native, tracing } = require('./internals.cjs');
const { identityOf } = require('./native_functions.cjs');

const callSite = tracing ? require('./observe_process.cjs').callSite : undefined;
const { signals } = internalBinding('constants').os;
const { apply } = Reflect;
const { pop, shift, splice, unshift } = Array.prototype;
/** Why a registration was removed, as the core numbers the reasons. */
const [OFF, ALL, UNSEEN] = [0, 1, 2];

/** @typedef {Function & { listener?: Function }} Raw What the view holds: a function or its once wrapper. */
/** @typedef {{ id: number, raw: Raw }} Entry */

/** @type {Raw[]} */
const NO_LISTENERS = [];

/**
 * @param {Raw} raw
 * @returns {raw is Function & { listener: Function }}
 */
function isOnceWrapper(raw) {
  return typeof raw.listener === 'function' && (raw.name === 'bound onceWrapper' || raw.name === 'wrapper');
}

class List {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.key = native.eventKey(name);
    /** @type {number | undefined} If the event is a signal. */
    this.number = signals[name];
    /** @type {Entry[]} What the core holds, in its order. */
    this.entries = [];
    /** How many emits are reading `entries`, which is then copied before an edit. */
    this.readers = 0;
    /** Why entries are leaving just now. */
    this.reason = OFF;
    /** The id of a registration that the core already has and that is about to appear. */
    this.arriving = 0;
  }

  /** @returns {Raw[]} */
  view() {
    const stored = /** @type {any} */ (process)._events?.[this.name];
    if (stored === undefined) return NO_LISTENERS;
    return typeof stored === 'function' ? [stored] : stored;
  }

  editable() {
    if (this.readers > 0) {
      const copy = [];
      for (let i = 0; i < this.entries.length; i++) copy[i] = this.entries[i];
      this.entries = copy;
      this.readers = 0;
    }
    return this.entries;
  }

  /**
   * @param {Raw} raw
   * @param {boolean} prepend
   */
  add(raw, prepend) {
    const id = this.arriving || this.register(raw, prepend);
    const entries = this.editable();
    if (prepend) apply(unshift, entries, [{ id, raw }]);
    else entries[entries.length] = { id, raw };
    this.arriving = 0;
  }

  /**
   * @param {Raw} raw
   * @param {boolean} prepend
   */
  register(raw, prepend) {
    const once = isOnceWrapper(raw);
    const listener = once ? raw.listener : raw;
    if (!callSite) return native.add(this.key, prepend, once, identityOf(listener));
    return native.add(this.key, prepend, once, identityOf(listener), listener.name || undefined, callSite());
  }

  /**
   * Drops an entry that the core no longer has.
   * @param {number} index
   */
  forget(index) {
    const entries = this.editable();
    if (index === entries.length - 1) apply(pop, entries, []);
    else if (index === 0) apply(shift, entries, []);
    else apply(splice, entries, [index, 1]);
  }

  /** @param {number} id */
  indexOf(id) {
    const { entries } = this;
    for (let i = 0; i < entries.length; i++) if (entries[i].id === id) return i;
    return -1;
  }

  /**
   * Follows one edit that has just been made, at no more than that edit's own cost.
   * @param {boolean} prepended
   */
  follow(prepended) {
    const view = this.view();
    const { entries } = this;
    const count = entries.length;
    if (view.length === count + 1 && (count === 0 || view[prepended ? 1 : 0] === entries[0].raw)) {
      this.add(view[prepended ? 0 : count], prepended);
    } else if (view.length === count - 1) {
      let index = count - 1;
      while (index > 0 && view[index - 1] === entries[index].raw) index--;
      // Of equal neighbours, Node removes the rightmost.
      while (index + 1 < count && entries[index + 1].raw === entries[index].raw) index++;
      native.remove(this.key, entries[index].id, this.reason);
      this.forget(index);
    } else if (view.length !== count) {
      this.reconcile();
    }
  }

  /** Finds every difference, however it was made, and returns how many there were. */
  reconcile() {
    const view = this.view();
    const before = this.entries;
    let same = 0;
    while (same < view.length && same < before.length && view[same] === before[same].raw) same++;
    if (same === view.length && same === before.length) return 0;

    // The core adds only at the ends, so keep one stretch of the view and register the rest anew.
    let first = 0;
    while (first < view.length && before.length > 0 && view[first] !== before[0].raw) first++;
    if (first === view.length) first = 0;
    /** @type {Entry[]} */
    const kept = [];
    for (let i = 0; i < before.length; i++) {
      if (before[i].raw === view[first + kept.length]) kept[kept.length] = before[i];
      else native.remove(this.key, before[i].id, this.reason === ALL ? ALL : UNSEEN);
    }
    const keptCount = kept.length;
    this.entries = kept;
    this.readers = 0;
    for (let i = first + keptCount; i < view.length; i++) this.add(view[i], false);
    for (let i = first - 1; i >= 0; i--) this.add(view[i], true);
    return before.length + view.length - 2 * keptCount;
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

module.exports = { ALL, List, OFF, listOf, ownedList };
