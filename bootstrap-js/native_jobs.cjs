'use strict';
// The ticks, microtasks, timers and immediates of Node's that run native ones, and so give them
// their places among the island's.

const { clearImmediate, clearTimeout, setImmediate } = require('timers');
const { Context, rootContext, runIn } = require('./async_contexts.cjs');
const { rethrow } = require('./errors.cjs');
const { held, hold } = require('./held_values.cjs');
const { internalBinding, native, requireInternal } = require('./internals.cjs');
const stopping = require('./stopping.cjs');

const { Timeout, getTimerCallbacks, immediateInfoFields, immediateQueue, insert, timerListQueue } = requireInternal('internal/timers');
const { queueMicrotask } = requireInternal('internal/process/task_queues');
const taskQueue = internalBinding('task_queue');
const timersBinding = internalBinding('timers');
const { immediateInfo } = timersBinding;
const asyncIds = internalBinding('async_wrap').async_id_fields;
const { kAsyncIdCounter } = internalBinding('async_wrap').constants;
const { nextTick } = process;
const { processImmediate } = getTimerCallbacks(/** @type {any} */ (process)._tickCallback);

/** The timers and immediates, by the id of the native one. @type {Map<number, any>} */
const twins = new Map();
/** Every tick takes an async id, so while the counter stands here, ours is the last in the queue. */
let idOfLastTick = 0;
let ticksWaiting = 0;
let ticksInLastBatch = 0;

function onTick() {
  rethrow(native.runTick(--ticksWaiting < ticksInLastBatch && asyncIds[kAsyncIdCounter] === idOfLastTick));
}

function onMicrotask() {
  rethrow(native.runMicrotask());
}

/** @param {number} id */
function onImmediate(id) {
  twins.delete(id);
  rethrow(native.runImmediate(id));
}

/**
 * @this {{ _repeat: number | null, _idleNext: unknown }}
 * @param {number} id
 */
function onTimer(id) {
  const thrown = native.runTimer(id);
  if (!this._repeat && !this._idleNext) twins.delete(id);
  rethrow(thrown);
}

/** @param {number} id */
function takeTwin(id) {
  const twin = twins.get(id);
  twins.delete(id);
  return twin;
}

/** @param {any} immediate The last in Node's list. */
function moveToFront(immediate) {
  if (immediateQueue.head === immediate) return;
  immediateQueue.remove(immediate);
  immediate._idlePrev = null;
  immediate._idleNext = immediateQueue.head;
  immediateQueue.head = immediateQueue.head._idlePrev = immediate;
}

function runParked() {
  rethrow(native.runParked());
}

/** What the core calls. */
const entries = {
  ...stopping.entries,
  /** @type {(ticks: number, microtasks: number) => void} */
  shareJobs(ticks, microtasks) {
    for (let i = 0; i < microtasks; i++) queueMicrotask(onMicrotask);
    for (let i = 0; i < ticks; i++) nextTick(onTick);
    if (ticks === 0) return;
    idOfLastTick = asyncIds[kAsyncIdCounter];
    ticksWaiting += ticks;
    ticksInLastBatch = ticks;
  },
  /** @type {(id: number, holds: number, inFront: number) => void} */
  shareImmediate(id, holds, inFront) {
    const immediate = setImmediate(onImmediate, id);
    twins.set(id, holds ? immediate : immediate.unref());
    if (inFront) moveToFront(immediate);
  },
  /** @type {(id: number) => void} */
  clearImmediate: (id) => clearImmediate(takeTwin(id)),
  /** @type {(id: number, holds: number) => void} */
  setRef: (id, holds) => void twins.get(id)?.[holds ? 'ref' : 'unref'](),
  runImmediates() {
    processImmediate();
    if (immediateInfo[immediateInfoFields.kRefCount] === 0) timersBinding.toggleImmediateRef(false);
    return true;
  },
  immediatesRemain: () => immediateInfo[immediateInfoFields.kHasOutstanding] === 1,
  /** @type {(id: number, delay: number, repeats: number, holds: number, age: number, listAge: number) => void} */
  startTimer(id, delay, repeats, holds, age, listAge) {
    const timer = new Timeout(onTimer, delay, [id], repeats === 1, holds === 1);
    twins.set(id, timer);
    const now = timersBinding.getLibuvNow();
    insert(timer, delay, now - listAge);
    timer._idleStart = now - age;
    // `insert` has set libuv's timer to the full delay.
    if (listAge > 0) timersBinding.scheduleTimer(Math.max(0, timerListQueue.peek().expiry - now));
  },
  /** @type {(id: number) => void} */
  clearTimer: (id) => clearTimeout(takeTwin(id)),
  /** @type {(id: number) => void} */
  refreshTimer: (id) => void twins.get(id)?.refresh(),
  captureContext: () => hold(new Context('NativeJob')),
  /** @type {(id?: number) => unknown} The description of a throw, which the caller goes on with. */
  runInContext: (id) => runIn(id === undefined ? rootContext() : held(id), native.runParked),
  /** @type {(id?: number) => boolean} */
  runAsCallback(id) {
    if (id === undefined) runParked();
    else runIn(held(id), runParked);
    return true;
  },
  /** @type {(microtasksFirst: number) => boolean} The rest is done when the callback returns. */
  checkpoint(microtasksFirst) {
    if (microtasksFirst) taskQueue.runMicrotasks();
    return true;
  },
};

module.exports = { entries };
