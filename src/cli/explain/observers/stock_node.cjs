'use strict';
// Writes a trace of a program that runs on stock Node. It adds no listener and no property: functions
// are replaced by proxies, which keep their names and lengths.

const { prototype: emitter } = require('node:events');
const { openSync, writeSync } = require('node:fs');
const { signals } = require('node:os').constants;
const { Duplex } = require('node:stream');
const { fileURLToPath } = require('node:url');
const { isNativeError } = require('node:util').types;

// Kept from the start, as the program may replace them.
const { apply } = Reflect;
const { stringify } = JSON;
const { bigint: now } = process.hrtime;

const OTHER_EVENTS = ['exit', 'beforeExit', 'uncaughtException', 'unhandledRejection'];

/**
 * @typedef {typeof import('../../../../bootstrap-js/observe_process.cjs')} Watchers
 * @typedef {Function & {listener?: Function}} RawListener
 * @typedef {{id: number, raw: RawListener, called: boolean}} Entry
 * @typedef {(original: Function, self: any, args: any[]) => unknown} Trap
 */

/** @type {(type: string, fields: object) => void} */
let record;
/** @type {Watchers['callSite']} */
let callSite;

/** Each watched event's list as last recorded. @type {Record<string, Entry[]>} */
const lists = Object.create(null);
/** Each watched event's functions, with the id of their first registration. @type {Record<string, WeakMap<Function, number>>} */
const firstIds = Object.create(null);
let lastId = 0;
/** The once entry whose wrapper has been entered and has yet to remove it. @type {Entry | undefined} */
let expiring;

/**
 * @param {any} owner
 * @param {string[]} names Properties that hold one and the same function.
 * @param {Trap} trap
 */
function intercept(owner, names, trap) {
  const proxy = new Proxy(owner[names[0]], { apply: trap });
  for (const name of names) owner[name] = proxy;
}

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
  /** @type {RawListener[]} */
  const real = [/** @type {any} */ (process)._events[event] ?? []].flat();
  const shorter = Math.min(known.length, real.length);
  let [head, tail] = [0, 0];
  while (!atFront && head < shorter && known[head].raw === real[head]) head++;
  while (head + tail < shorter && known[known.length - 1 - tail].raw === real[real.length - 1 - tail]) tail++;
  const site = () => (reason === 'unseen' || reason === 'expired' ? undefined : callSite());
  for (const { id } of known.splice(head, known.length - head - tail).reverse()) record('remove', { event, id, reason, site: site() });
  for (let position = head; position < real.length - tail; position++) {
    const [id, raw] = [++lastId, real[position]];
    const listener = raw.listener ?? raw;
    const sameAs = firstIds[event].get(listener);
    firstIds[event].set(listener, sameAs ?? id);
    known.splice(position, 0, { id, raw, called: false });
    record('add', { event, id, position, once: raw !== listener, function: String(listener.name), site: site(), same_as: sameAs });
  }
}

/** The reason to give for a removal that a `removeListener` hook is the first to see. */
let removing = 'unseen';

/**
 * @param {string} reason
 * @param {boolean} [atFront]
 * @returns {Trap}
 */
function editing(reason, atFront) {
  return (original, self, args) => {
    if (self !== process || (args.length > 0 && !isWatched(args[0]))) return apply(original, self, args);
    const [outer, expired] = [removing, expiring?.raw === args[1] ? expiring : undefined];
    removing = expired ? 'expired' : outer === 'all' ? outer : reason;
    if (expired) expiring = undefined;
    try {
      return apply(original, self, args);
    } finally {
      for (const event of args.length > 0 ? [args[0]] : Object.keys(lists)) reconcile(event, removing, atFront);
      removing = outer;
      if (expired) recordCall(args[0], expired);
    }
  };
}

/**
 * @param {string} event
 * @param {Entry} entry
 */
function recordCall(event, entry) {
  entry.called = true;
  record('call', { event, id: entry.id });
}

/**
 * Node's emit gives no view of each call, so watched events are dispatched here, in the same way.
 * @type {Trap}
 */
function emit(original, self, allArgs) {
  const [event, ...args] = allArgs;
  if (self === process && event === 'removeListener' && isWatched(args[0])) reconcile(args[0], removing);
  if (self === process && event === 'uncaughtExceptionMonitor') record('uncaught', { origin: String(args[1]), ...describeThrown(args[0]) });
  if (self !== process || !isWatched(event)) return apply(original, self, allArgs);
  reconcile(event, 'unseen');
  const hasCode = (event === 'exit' || event === 'beforeExit') && typeof args[0] === 'number';
  record('emit', { event, code: hasCode ? args[0] : undefined });
  const snapshot = [...lists[event]];
  for (const entry of snapshot) {
    if (entry.raw.listener) expiring = entry;
    else recordCall(event, entry);
    apply(entry.raw, self, args);
    // The wrapper found our `removeListener` replaced, or had been spent by a nested emit.
    if (entry.raw.listener && !entry.called) recordCall(event, entry);
    expiring = undefined;
  }
  record('emitted', { event });
  return snapshot.length > 0;
}

/** @param {unknown} value */
function describeThrown(value) {
  if (!isNativeError(value)) return { message: Object(value) === value ? 'an object' : String(value) };
  const frame = /^ {4}at (?:.*? \()?(\/.*?|file:.*?)(:\d+:\d+)\)?$/m.exec(typeof value.stack === 'string' ? value.stack : '');
  const site = frame ? (frame[1].startsWith('file:') ? fileURLToPath(frame[1]) : frame[1]) + frame[2] : undefined;
  return { message: typeof value.message === 'string' ? value.message : '', site };
}

/** @param {number} number */
function signalName(number) {
  return Object.entries(signals).find((entry) => entry[1] === number)?.[0] ?? `signal ${number}`;
}

/** @param {(name: string) => any} binding */
function watchHandlers(binding) {
  const { prototype } = binding('signal_wrap').Signal;
  intercept(prototype, ['start'], (start, wrap, args) => {
    const error = apply(start, wrap, args);
    if (error) return error;
    const signal = signalName(args[0]);
    record('disposition', { signal, to: 'caught' });
    intercept(wrap, ['close'], (close, self, rest) => {
      record('disposition', { signal, to: 'default' });
      return apply(close, self, rest);
    });
    intercept(wrap, ['onsignal'], (deliver, self, rest) => {
      record('delivery', { event: signal });
      return apply(deliver, self, rest);
    });
    return error;
  });
}

function watchOutput() {
  intercept(Duplex.prototype, ['write'], (write, stream, args) => {
    const [chunk, encoding] = args;
    if (stream._isStdio && stream.fd === 1 && (typeof chunk === 'string' || ArrayBuffer.isView(chunk))) {
      const bytes = Buffer.byteLength(/** @type {string} */ (chunk), Buffer.isEncoding(encoding) ? encoding : undefined);
      record('output', { bytes, site: callSite() });
    }
    return apply(write, stream, args);
  });
}

/**
 * @param {Watchers} watchers
 * @param {string} file Where the trace goes.
 */
function observe(watchers, file) {
  const [descriptor, began] = [openSync(file, 'w'), now()];
  const writeLine = (/** @type {object} */ fields) => writeSync(descriptor, `${stringify({ __proto__: null, ...fields }, wellFormed)}\n`);
  writeLine({ format: 'procstate-trace', version: 1, pid: process.pid, program: 'node' });
  record = (type, fields) => writeLine({ t: Number((now() - began) / 1000n), type, ...fields });
  ({ callSite } = watchers);

  for (const event of [...Object.keys(signals), ...OTHER_EVENTS]) {
    [lists[event], firstIds[event]] = [[], new WeakMap()];
    reconcile(event, 'unseen');
  }
  intercept(emitter, ['addListener', 'on'], editing('off'));
  intercept(emitter, ['prependListener'], editing('off', true));
  intercept(emitter, ['removeListener', 'off'], editing('off'));
  intercept(emitter, ['removeAllListeners'], editing('all'));
  intercept(emitter, ['emit'], emit);
  intercept(process, ['_kill'], (kill, self, args) => {
    if (Number(args[0]) === process.pid && args[1] > 0) record('raise', { signal: signalName(args[1]), site: callSite() });
    return apply(kill, self, args);
  });
  intercept(process, ['exit'], (exit, self, args) => {
    try {
      return apply(exit, self, args);
    } finally {
      if (!(/** @type {any} */ (process)._exiting)) record('exit-refused', { site: callSite() });
    }
  });
  watchers.watchExitCode((value, site) => record('exit-code', { value, site }));
  watchers.watchChildren(
    (pid, program) => record('spawn', { pid, program, site: callSite() }),
    (pid, code, signal) => record('reap', { pid, code, signal }),
  );
  watchOutput();
  const internals = watchers.nodeInternals();
  if (internals) watchHandlers(internals.binding);
}

/**
 * Half a surrogate pair is not text that a trace can hold.
 * @param {string} _key
 * @param {unknown} value
 */
function wellFormed(_key, value) {
  return typeof value === 'string' ? value.slice(0, 4096).toWellFormed() : value;
}

module.exports = { observe };
