'use strict';
// `process`'s emitter methods, which tell the core of edits to its events. They sit on its prototype
// and call EventEmitter's current ones, so patches of either still work, and Node does every emit.

const EventEmitter = require('events');
const { tracing } = require('./internals.cjs');
const { adoptedWrappers, ALL, EXPIRED, listOf, onceWrappers, ownedList } = require('./listener_lists.cjs');
const { emitArguments, emitting, existing, listenerFor, releaseUnused } = require('./native_listeners.cjs');

/** @typedef {import('./listener_lists.cjs').List} List */

const plantSpies = tracing ? require('./traced_emit.cjs').plantSpies : undefined;
const { apply } = Reflect;
/** @type {Record<string, Function>} */
const inherited = /** @type {any} */ (EventEmitter.prototype);
/** @type {EventEmitter} */
const emitter = process;
/** The ids of the adopted wrappers that Node has called. @type {Set<number | undefined>} */
const fired = new Set();

/**
 * @param {List} list
 * @param {Function} emit
 * @param {ArrayLike<unknown>} args
 */
function emitWith(list, emit, args) {
  list.reconcile();
  const outerName = emitting.name;
  const outerSpies = list.removeSpies;
  list.removeSpies = plantSpies?.(list, args);
  emitting.name = list.name;
  emitting.depth++;
  try {
    return apply(emit, process, args);
  } finally {
    list.removeSpies?.();
    list.removeSpies = outerSpies;
    emitting.name = outerName;
    emitting.depth--;
    releaseUnused();
  }
}

/**
 * The list that a method was called for, if the core owns it.
 * @param {unknown} receiver
 * @param {unknown} type
 */
function listFor(receiver, type) {
  const list = receiver === process ? listOf(type) : undefined;
  list?.removeSpies?.();
  return list;
}

/**
 * Makes an edit with an inherited method, and tells the core.
 * @param {string} name
 * @param {unknown} receiver
 * @param {IArguments} args
 */
function edit(name, receiver, args) {
  const list = listFor(receiver, args[0]);
  const result = apply(inherited[name], receiver, args);
  list?.follow(name === 'prependListener');
  releaseUnused();
  return result;
}

/**
 * Calls an inherited method, with a note on the list that says what the edits inside it mean.
 * @type {<K extends keyof List>(field: K, value: List[K], name: string, receiver: unknown, args: IArguments) => unknown}
 */
function editNoting(field, value, name, receiver, args) {
  const list = listFor(receiver, args[0]);
  if (list === undefined) return apply(inherited[name], receiver, args);
  const outer = list[field];
  list[field] = value;
  try {
    return edit(name, receiver, args);
  } finally {
    list[field] = outer;
  }
}

/** @type {(name: string, receiver: unknown, args: IArguments) => unknown} */
function expose(name, receiver, args) {
  const list = listFor(receiver, args[0]);
  if (list) list.isExposed = true;
  return apply(inherited[name], receiver, args);
}

/** @type {Record<string, (this: unknown, ...args: any[]) => unknown>} */
const methods = {
  addListener(_type, _listener) { return edit('on', this, arguments); },
  prependListener(_type, _listener) { return edit('prependListener', this, arguments); },
  removeListener(type, listener) {
    // A once wrapper takes itself out, where others name the function inside it.
    const isExpiring = emitting.name === type && onceWrappers.has(listener);
    if (isExpiring && adoptedWrappers.has(listener)) fired.add(adoptedWrappers.get(listener));
    return isExpiring ? editNoting('reason', EXPIRED, 'removeListener', this, arguments) : edit('removeListener', this, arguments);
  },
  once(_type, listener) { return editNoting('addingOnce', listener, 'once', this, arguments); },
  prependOnceListener(_type, listener) { return editNoting('addingOnce', listener, 'prependOnceListener', this, arguments); },
  removeAllListeners(_type) { return editNoting('reason', ALL, 'removeAllListeners', this, arguments); },
  listeners(_type) { return expose('listeners', this, arguments); },
  rawListeners(_type) { return expose('rawListeners', this, arguments); },
  emit(type, ..._args) {
    const list = listFor(this, type);
    return list ? emitWith(list, inherited.emit, arguments) : apply(inherited.emit, this, arguments);
  },
};

/**
 * What a signal that is armed now will be emitted with, whatever is patched later.
 * @param {List} list
 * @returns {() => unknown}
 */
function captureEmit(list) {
  const args = [list.name, list.name, list.number];
  const own = process.emit;
  const shared = inherited.emit;
  return own === methods.emit ? () => emitWith(list, shared, args) : () => apply(own, process, args);
}

/**
 * An edit that native code makes. It keeps no listener that it removes.
 * @type {(name: string, make: (list: List) => unknown) => void}
 */
function editNatively(name, make) {
  const list = ownedList(name);
  const outer = list.editIsNative;
  list.editIsNative = true;
  emitting.depth++;
  try {
    make(list);
  } finally {
    list.editIsNative = outer;
    emitting.depth--;
    releaseUnused();
  }
}

/** @type {(name: string, identity: number, once: number, prepend: number) => void} */
function addListener(name, identity, once, prepend) {
  const method = prepend ? (once ? 'prependOnceListener' : 'prependListener') : (once ? 'once' : 'on');
  editNatively(name, () => emitter[method](name, listenerFor(identity)));
}

/** What the core calls. */
const entries = {
  addListener,
  /** @type {(name: string, identity: number) => void} */
  removeListener(name, identity) {
    const listener = existing(identity);
    if (listener) editNatively(name, () => emitter.removeListener(name, listener));
  },
  /** @type {(name: string) => void} */
  removeAll: (name) => editNatively(name, () => emitter.removeAllListeners(name)),
  /** @type {(name: string, id: number, identity: number, once: number) => void} */
  adoptRegistration(name, id, identity, once) {
    ownedList(name).adoptedId = id;
    addListener(name, identity, once, 0);
  },
  /** @type {(id: number) => boolean} */
  hasFired: (id) => fired.has(id),
  /** @type {(name: string, id: number) => void} */
  expireRegistration: (name, id) => editNatively(name, (list) => {
    const entry = list.entries.find((each) => each.id === id);
    if (entry) emitter.removeListener(name, /** @type {() => void} */ (entry.raw));
  }),
  /** @type {(name: string) => boolean} */
  reconcile: (name) => /** @type {List} */ (listFor(process, name)).reconcile(),
  /** @type {(name: string, kind: number, first: unknown, second: number) => boolean} */
  emit: (name, kind, first, second) => Boolean(emitter.emit(name, ...emitArguments(kind, first, second))),
};

function install() {
  Object.assign(Object.getPrototypeOf(process), methods, { on: methods.addListener, off: methods.removeListener });
}

module.exports = { captureEmit, entries, install };
