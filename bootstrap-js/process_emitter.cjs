'use strict';
// `process`'s emitter methods, which forward edits and emits of the core's events to the core.
// They sit on its prototype and call EventEmitter's current ones, so patches of either still work.

const EventEmitter = require('events');
const { messageOf } = require('./errors.cjs');
const { native, tracing } = require('./internals.cjs');
const { ALL, OFF, listOf, ownedList } = require('./listener_view.cjs');
const { emitArguments, emitting, existing, listenerFor } = require('./native_functions.cjs');

/** @typedef {import('./listener_view.cjs').List} List */

const { apply } = Reflect;
/** @type {Record<string, Function>} */
const inherited = /** @type {any} */ (EventEmitter.prototype);
const nodeEmit = inherited.emit;
/** @type {EventEmitter} */
const emitter = process;
let lastPass = 0;

/**
 * The core takes the snapshot, says who is next, and expires once entries.
 * @param {List} list
 * @param {unknown[]} args
 */
function emitThroughCore(list, args) {
  list.reconcile();
  if (tracing && list.name === 'uncaughtException') native.traceUncaught(args[1] === 'unhandledRejection', messageOf(args[0]));
  const { entries } = list;
  const pass = ++lastPass;
  let next = native.beginEmit(pass, list.key, typeof args[0] === 'number' ? args[0] : undefined);
  const outer = emitting.name;
  emitting.name = list.name;
  list.readers++;
  try {
    for (let index = 0; next !== 0; next = ++index < entries.length ? native.nextListener(pass) : 0) {
      const id = next < 0 ? -next : next;
      while (entries[index].id !== id) index++;
      // The once wrapper takes itself out of the view.
      if (next < 0) list.forget(list.indexOf(id));
      apply(entries[index].raw, process, args);
    }
  } finally {
    emitting.name = outer;
    if (list.entries === entries) list.readers--;
    if (next !== 0) native.endEmit(pass);
  }
  return entries.length > 0;
}

/**
 * Follows an edit that an inherited method has just made, and passes on its result.
 * @param {unknown} result
 * @param {unknown} receiver
 * @param {unknown} type
 */
function followed(result, receiver, type, prepended = false) {
  if (receiver === process) listOf(type)?.follow(prepended);
  return result;
}

/** @type {Record<string, (this: unknown, ...args: any[]) => unknown>} */
const methods = {
  addListener(type, _listener) {
    return followed(apply(inherited.on, this, arguments), this, type);
  },
  prependListener(type, _listener) {
    return followed(apply(inherited.prependListener, this, arguments), this, type, true);
  },
  removeListener(type, _listener) {
    return followed(apply(inherited.removeListener, this, arguments), this, type);
  },
  removeAllListeners(type) {
    const list = listOf(type);
    if (list) list.reason = ALL;
    try {
      return followed(apply(inherited.removeAllListeners, this, arguments), this, type);
    } finally {
      if (list) list.reason = OFF;
    }
  },
  emit(type, ...args) {
    const list = this === process && inherited.emit === nodeEmit ? listOf(type) : undefined;
    return list ? emitThroughCore(list, args) : apply(inherited.emit, this, arguments);
  },
};

/**
 * What a signal that is armed now will be emitted with, whatever is patched later.
 * @param {List} list
 * @returns {() => unknown}
 */
function captureEmit(list) {
  const emit = process.emit === methods.emit ? inherited.emit : process.emit;
  if (emit === nodeEmit) return () => emitThroughCore(list, [list.name, list.number]);
  return () => apply(emit, process, [list.name, list.name, list.number]);
}

/**
 * @param {string} name
 * @param {number} identity
 * @param {number} once
 * @param {number} prepend
 */
function addListener(name, identity, once, prepend) {
  const listener = listenerFor(identity);
  if (prepend) emitter[once ? 'prependOnceListener' : 'prependListener'](name, listener);
  else emitter[once ? 'once' : 'on'](name, listener);
}

/** What the core calls. */
const entries = {
  addListener,
  /** @type {(name: string, identity: number) => void} */
  removeListener(name, identity) {
    const listener = existing(identity);
    if (listener) emitter.removeListener(name, listener);
  },
  /** @type {(name: string) => void} */
  removeAll(name) {
    emitter.removeAllListeners(name);
  },
  /** @type {(name: string, id: number, identity: number, once: number) => void} */
  showRegistration(name, id, identity, once) {
    ownedList(name).arriving = id;
    addListener(name, identity, once, 0);
  },
  /** @type {(name: string, id: number) => void} */
  hideRegistration(name, id) {
    const list = ownedList(name);
    const index = list.indexOf(id);
    if (index < 0) return;
    const { raw } = list.entries[index];
    list.forget(index);
    emitter.removeListener(name, /** @type {() => void} */ (raw));
  },
  /** @type {(name: string) => number} */
  reconcile: (name) => ownedList(name).reconcile(),
  /** @type {(name: string, kind: number, first: unknown, second: number) => boolean} */
  emit: (name, kind, first, second) => Boolean(emitter.emit(name, ...emitArguments(kind, first, second))),
};

function install() {
  Object.assign(Object.getPrototypeOf(process), methods, { on: methods.addListener, off: methods.removeListener });
}

module.exports = { captureEmit, entries, install };
