'use strict';
// Records in stock Node what the core records of itself: listeners, emits and dispositions. It adds no
// listener, and no property to `process`. It looks up few array methods, since a program may have replaced them.

const { prototype: emitter } = require('events');
const { internalBinding, requireInternal } = require('./internals.cjs');
const { quietly, wrap } = require('./observe_intercept.cjs');
const { record } = require('./observe_record.cjs');
const { spyOn } = require('./observe_spies.cjs');
const { callSite, siteOfError } = require('./places.cjs');

const { apply } = Reflect;
const { indexOf, splice } = Array.prototype;
const { signals } = internalBinding('constants').os;
const { isNativeError } = requireInternal('internal/util/types');
const EVENTS = [...Object.keys(signals), 'exit', 'beforeExit', 'uncaughtException', 'unhandledRejection'];

/**
 * @typedef {Function & {listener?: Function}} RawListener
 * @typedef {{id: number, raw: RawListener, spent: boolean}} Entry
 * @typedef {import('./observe_intercept.cjs').Trap} Trap
 */

/** Each watched event's list as last recorded. @type {Record<string, Entry[]>} */
const lists = Object.create(null);
/** Each watched event's functions, with the id of their first registration. @type {Record<string, WeakMap<Function, number>>} */
const firstIds = Object.create(null);
let lastId = 0;
/** The reason to give for a removal that a `removeListener` hook is the first to see. */
let removing = 'unseen';
/** @type {(() => void) | undefined} */
let removeSpies;

/**
 * @param {unknown} event
 * @returns {event is string}
 */
function isWatched(event) {
  return typeof event === 'string' && event in lists;
}

/**
 * Records how the real list has changed. Reading it, rather than the arguments of a method, also
 * finds what hooks and direct edits did.
 * @param {string} event
 * @param {string} reason Why an entry that is gone was removed.
 * @param {boolean} [atFront] Where a new entry went, should equal neighbours hide that.
 */
function reconcile(event, reason, atFront = false) {
  const known = lists[event];
  const stored = /** @type {any} */ (process)._events?.[event] ?? [];
  /** @type {RawListener[]} */
  const real = typeof stored === 'function' ? [stored] : stored;
  const shorter = known.length < real.length ? known.length : real.length;
  let head = 0;
  let tail = 0;
  while (!atFront && head < shorter && known[head].raw === real[head]) head++;
  while (head + tail < shorter && known[known.length - 1 - tail].raw === real[real.length - 1 - tail]) tail++;
  const site = () => (reason === 'unseen' ? undefined : callSite());
  const gone = apply(splice, known, [head, known.length - head - tail]);
  for (let i = gone.length - 1; i >= 0; i--) record('remove', { event, id: gone[i].id, reason, site: site() });
  for (let position = head; position < real.length - tail; position++) {
    const id = ++lastId;
    const raw = real[position];
    const listener = raw.listener ?? raw;
    const sameAs = (firstIds[event] ??= new WeakMap()).get(listener);
    firstIds[event].set(listener, sameAs ?? id);
    apply(splice, known, [position, 0, { id, raw, spent: false }]);
    record('add', { event, id, side: 'island', position, once: raw !== listener, function: String(listener.name), site: site(), same_as: sameAs });
  }
}

/** @type {(reason: string, atFront?: boolean) => Trap} */
function editing(reason, atFront) {
  return (original, self, args) => {
    if (self !== process || (args.length > 0 && !isWatched(args[0]))) return apply(original, self, args);
    removeSpies?.();
    const outer = removing;
    removing = outer === 'all' ? outer : reason;
    try {
      return apply(original, self, args);
    } finally {
      const events = args.length > 0 ? [args[0]] : EVENTS;
      for (let i = 0; i < events.length; i++) quietly(() => reconcile(events[i], removing, atFront));
      removing = outer;
    }
  };
}

/** @type {(event: string, entry: Entry) => void} */
function recordCall(event, entry) {
  if (entry.spent) return;
  // A once wrapper is about to take itself out.
  entry.spent = entry.raw.listener !== undefined;
  const index = entry.spent ? apply(indexOf, lists[event], [entry]) : -1;
  if (index >= 0) {
    apply(splice, lists[event], [index, 1]);
    record('remove', { event, id: entry.id, reason: 'expired' });
  }
  record('call', { event, id: entry.id });
}

/** @param {any} value */
function describeThrown(value) {
  if (!isNativeError(value)) return { message: Object(value) === value ? 'an object' : String(value) };
  return { message: typeof value.message === 'string' ? value.message : '', site: siteOfError(value) };
}

/** @type {Trap} */
function emit(original, self, args) {
  if (self !== process) return apply(original, self, args);
  const { 0: event, 1: first, 2: second } = args;
  if (event === 'removeListener' && isWatched(first)) quietly(() => reconcile(first, removing));
  if (!isWatched(event)) return apply(original, self, args);
  const outer = removeSpies;
  outer?.();
  quietly(() => {
    reconcile(event, 'unseen');
    if (event === 'uncaughtException') record('uncaught', { origin: String(second), ...describeThrown(first) });
    record('emit', { event, code: (event === 'exit' || event === 'beforeExit') && typeof first === 'number' ? first : undefined });
    removeSpies = spyOn(event, lists[event], (entry) => recordCall(event, entry));
  });
  try {
    const wasHeard = apply(original, self, args);
    record('emitted', { event });
    return wasHeard;
  } finally {
    removeSpies?.();
    removeSpies = outer;
  }
}

/** @param {number} number */
function signalName(number) {
  for (const name in signals) if (signals[name] === number) return name;
  return `signal ${number}`;
}

function watchHandlers() {
  wrap(internalBinding('signal_wrap').Signal.prototype, 'start', (start, handle, args) => {
    const error = apply(start, handle, args);
    if (error) return error;
    const signal = signalName(args[0]);
    record('disposition', { signal, to: 'caught' });
    wrap(handle, 'close', (close, self, rest) => {
      record('disposition', { signal, to: 'default' });
      return apply(close, self, rest);
    });
    wrap(handle, 'onsignal', (deliver, self, rest) => {
      record('delivery', { event: signal });
      return apply(deliver, self, rest);
    });
    return error;
  });
}

/** `process` must go on having the very methods of every emitter. */
function install() {
  for (const event of EVENTS) lists[event] = [];
  for (const event of process.eventNames()) if (isWatched(event)) reconcile(event, 'unseen');
  wrap(emitter, 'on', editing('off'));
  wrap(emitter, 'removeListener', editing('off'));
  wrap(emitter, 'prependListener', editing('off', true));
  wrap(emitter, 'removeAllListeners', editing('all'));
  wrap(emitter, 'emit', emit);
  [emitter.addListener, emitter.off] = [emitter.on, emitter.removeListener];
  watchHandlers();
}

module.exports = { install };
