'use strict';
// Records how a program deals with its end: who exits, raises a signal, counts listeners or waits for a child.

const EventEmitter = require('events');
const { internalBinding } = require('./internals.cjs');
const { noteReturn } = require('./observe_census.cjs');
const { cleanUp, noteChannelListener } = require('./observe_holders.cjs');
const { intercept, wrap } = require('./observe_intercept.cjs');
const { record } = require('./observe_record.cjs');
const { observeEmits } = require('./observe_spies.cjs');
const { callSite } = require('./places.cjs');

const { apply } = Reflect;
const { signals } = internalBinding('constants').os;
const ASKING_TO_END = { SIGHUP: true, SIGINT: true, SIGQUIT: true, SIGTERM: true };

/**
 * The core gives `process` some methods of its own.
 * @param {string} method
 */
function ownerOf(method) {
  const own = Object.getPrototypeOf(process);
  return Object.hasOwn(own, method) ? own : EventEmitter.prototype;
}

/** The event that is being emitted, or was last. @type {unknown} */
let lastEmitted;
let wasAskedToEnd = false;

/** @param {(signal: string) => void} [onRaise] */
function watchRaises(onRaise) {
  const ownPid = process.pid;
  intercept(process, '_kill', ([pid, number], place) => {
    const signal = Object.keys(signals).find((name) => signals[name] === number);
    if (!signal || ![ownPid, -ownPid, 0].includes(Number(pid))) return;
    record('raise', { signal, site: place().site });
    onRaise?.(signal);
  });
}

function watchCounting() {
  for (const name of ['listeners', 'rawListeners', 'listenerCount']) {
    intercept(ownerOf(name), name, ({ 0: event }, place, receiver) => {
      if (receiver !== process || event !== lastEmitted || !(event in signals)) return;
      const { site, isDirect } = place();
      if (isDirect) record('count', { event, site });
    });
  }
}

/** Of the events that the core does not own, it notes those that may be meant for a signal. */
function watchOtherEvents() {
  for (const name of ['on', 'prependListener']) {
    intercept(ownerOf(name), name, ({ 0: event }, place, receiver) => {
      if (receiver !== process) return;
      if (event === 'message' || event === 'disconnect') noteChannelListener(place());
      const isSuspect = typeof event === 'number' || /^\s*s[ig]|^[A-Z_]{3,8}$/i.test(event);
      if (isSuspect && !(typeof event === 'string' && event in signals) && !/^(exit|message|warning|worker|error)$/.test(event)) {
        record('other-listener', { name: String(event), site: place().site });
      }
    });
  }
  ownerOf('on').addListener = ownerOf('on').on;
}

/** No debugger can interrupt this wait to ask for its line. */
function watchSynchronousChildren() {
  wrap(internalBinding('spawn_sync'), 'spawn', (spawn, binding, args) => {
    record('wait', { site: callSite() });
    try {
      return apply(spawn, binding, args);
    } finally {
      record('wait', {});
    }
  });
}

/** @param {(isNotable: boolean) => void} onEnding The process may be about to end: after a signal or a failure, or just so. */
function install(onEnding) {
  const mayEnd = () => onEnding(wasAskedToEnd || Boolean(process.exitCode) || lastEmitted === 'uncaughtException');
  for (const name of ['exit', 'reallyExit', 'abort']) {
    intercept(process, name, (_args, place) => {
      const { site, via, isNative } = place();
      if (!isNative) record('exit-call', { function: name, side: 'island', site, via });
      if (name !== 'exit') mayEnd();
    });
  }
  watchRaises((signal) => /** @type {any} */ (process)._events[signal] === undefined && mayEnd());
  watchCounting();
  watchOtherEvents();
  watchSynchronousChildren();
  observeEmits({
    onEmit(name, listeners) {
      wasAskedToEnd ||= listeners > 0 && name in ASKING_TO_END;
      cleanUp.hasBegun ||= wasAskedToEnd || (listeners > 0 && name === 'exit');
      if (name === 'exit') mayEnd();
      lastEmitted = name;
    },
    onReturn(name, id, result, isLast) {
      noteReturn(id, result);
      if (name === 'exit' && isLast) mayEnd();
    },
  });
}

module.exports = { install, watchRaises };
