'use strict';
// The further records that `procstate why` needs: who exits, raises a signal or counts listeners, and
// what is left undone. Functions are replaced by proxies, which keep their names and lengths.

const EventEmitter = require('events');
const { internalBinding, native } = require('./internals.cjs');
const holders = require('./observe_holders.cjs');
const { placeBelow } = require('./places.cjs');
const { observeEmits } = require('./traced_emit.cjs');

const { apply } = Reflect;
const { stringify } = JSON;
const { signals } = internalBinding('constants').os;
const util = internalBinding('util');
const ASKING_TO_END = { SIGHUP: true, SIGINT: true, SIGQUIT: true, SIGTERM: true, exit: true };
const side = 'island';

/** The promise that each async listener last returned, by its id. @type {Record<string, unknown>} */
const returned = Object.create(null);
/** The event that is being emitted, or was last. @type {unknown} */
let lastEmitted;

/**
 * @param {string} type
 * @param {object} fields
 */
function record(type, fields) {
  native.traceDetail(stringify({ __proto__: null, type, ...fields }, (_key, value) => (typeof value === 'string' ? value.toWellFormed() : value)));
}

/** A program may have broken any built-in, and must run as it would unobserved. @param {() => void} observe */
function quietly(observe) {
  try {
    observe();
  } catch {
    // The record is left out.
  }
}

/**
 * Tells `observe` of each call before it is made.
 * @param {any} owner
 * @param {string} name
 * @param {(args: any[], place: () => import('./places.cjs').Place, receiver: unknown) => void} observe
 */
function intercept(owner, name, observe) {
  /** @type {(original: Function, receiver: unknown, args: any[]) => unknown} */
  function trap(original, receiver, args) {
    quietly(() => observe(args, () => placeBelow(trap), receiver));
    return apply(original, receiver, args);
  }
  owner[name] = new Proxy(owner[name], { apply: trap });
}

/** @param {unknown} value */
function isPending(value) {
  return util.getPromiseDetails(value)?.[0] === util.constants.kPending;
}

/** @param {number} isEnding */
function takeCensus(isEnding) {
  quietly(() => {
    const unfinished = [];
    for (const id in returned) if (isPending(returned[id])) unfinished.push(Number(id));
    record('census', { side, ending: isEnding === 1, holders: holders.listHolders(isEnding === 1), unfinished });
  });
}

function watchEndings() {
  for (const name of ['exit', 'reallyExit', 'abort']) {
    intercept(process, name, (_args, place) => {
      const { site, via, isNative } = place();
      if (!isNative) record('exit-call', { function: name, side, site, via });
      if (name !== 'exit') native.traceEnding();
    });
  }
  const ownPid = process.pid;
  intercept(process, '_kill', ([pid, number], place) => {
    const signal = Object.keys(signals).find((name) => signals[name] === number);
    if (!signal || ![ownPid, -ownPid, 0].includes(Number(pid))) return;
    record('raise', { signal, site: place().site });
    if (/** @type {any} */ (process)._events[signal] === undefined) native.traceEnding();
  });
}

function watchCounting() {
  /** @type {Parameters<typeof intercept>[2]} */
  const observe = ([event], place, receiver) => {
    if (receiver !== process || event !== lastEmitted || !(event in signals)) return;
    const { site, isDirect } = place();
    if (isDirect) record('count', { event, site });
  };
  for (const name of ['listeners', 'rawListeners']) intercept(Object.getPrototypeOf(process), name, observe);
  intercept(EventEmitter.prototype, 'listenerCount', observe);
}

function install() {
  holders.install();
  watchEndings();
  watchCounting();
  observeEmits({
    onEmit(name, listeners) {
      lastEmitted = name;
      if (listeners > 0 && name in ASKING_TO_END) holders.cleanUp.hasBegun = true;
      if (name === 'exit') native.traceEnding();
    },
    onReturn(name, id, result, isLast) {
      if (isPending(result)) returned[id] = result;
      if (name === 'exit' && isLast) native.traceEnding();
    },
  });
}

module.exports = { install, takeCensus };
