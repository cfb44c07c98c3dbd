'use strict';
// The placeholders that hold native jobs' places in Node's own queues and lists.

const { clearImmediate, clearTimeout, setImmediate } = require('timers');
const { Context, rootContext, runIn } = require('./async_contexts.cjs');
const { rethrow, revive } = require('./errors.cjs');
const { held, hold } = require('./held_values.cjs');
const { internalBinding, native, requireInternal } = require('./internals.cjs');

const { Timeout, getTimerCallbacks, immediateInfoFields, insert, timerListQueue } = requireInternal('internal/timers');
const { queueMicrotask } = requireInternal('internal/process/task_queues');
const taskQueue = internalBinding('task_queue');
const timersBinding = internalBinding('timers');
const { immediateInfo } = timersBinding;
const { async_id_fields: asyncIds, constants: { kAsyncIdCounter } } = internalBinding('async_wrap');
const { nextTick } = process;
const { processImmediate } = getTimerCallbacks(/** @type {any} */ (process)._tickCallback);

/** The kinds of `Control`, as the core numbers them. */
const [CLEAR, REF, UNREF] = [0, 1, 2];

/** @type {Map<number, NodeJS.Timeout>} */
const timers = new Map();
/** @type {Map<number, NodeJS.Immediate>} */
const immediates = new Map();
/** Every tick takes an async id, so while the counter stands here, ours is the last in the queue. */
let idOfLastTick = 0;

function onTick() {
  rethrow(native.runTick(asyncIds[kAsyncIdCounter] === idOfLastTick));
}

function onMicrotask() {
  rethrow(native.runMicrotask());
}

/** @param {number} id */
function onImmediate(id) {
  immediates.delete(id);
  rethrow(native.runImmediate(id));
}

/**
 * @this {{ _repeat: number | null, _idleNext: unknown }}
 * @param {number} id
 */
function onTimer(id) {
  const thrown = native.runTimer(id);
  if (!this._repeat && !this._idleNext) timers.delete(id);
  rethrow(thrown);
}

function runParked() {
  rethrow(native.runParked());
}

/** What the core calls. */
const entries = {
  /** @type {(ticks: number, microtasks: number) => void} */
  placeJobs(ticks, microtasks) {
    for (let i = 0; i < microtasks; i++) queueMicrotask(onMicrotask);
    for (let i = 0; i < ticks; i++) nextTick(onTick);
    if (ticks > 0) idOfLastTick = asyncIds[kAsyncIdCounter];
  },
  /** @type {(id: number, holds: number) => void} */
  placeImmediate(id, holds) {
    const immediate = setImmediate(onImmediate, id);
    immediates.set(id, holds ? immediate : immediate.unref());
  },
  /** @type {(id: number, control: number) => void} */
  controlImmediate(id, control) {
    const immediate = immediates.get(id);
    if (control === REF) immediate?.ref();
    else if (control === UNREF) immediate?.unref();
    else if (immediates.delete(id)) clearImmediate(immediate);
  },
  runImmediates() {
    processImmediate();
    if (immediateInfo[immediateInfoFields.kRefCount] === 0) timersBinding.toggleImmediateRef(false);
    return true;
  },
  immediatesRemain: () => immediateInfo[immediateInfoFields.kHasOutstanding] === 1,
  /** @type {(id: number, delay: number, repeats: number, holds: number, age: number, listAge: number) => void} */
  startTimer(id, delay, repeats, holds, age, listAge) {
    const timer = new Timeout(onTimer, delay, [id], repeats === 1, holds === 1);
    timers.set(id, timer);
    const now = timersBinding.getLibuvNow();
    insert(timer, delay, now - listAge);
    timer._idleStart = now - age;
    // `insert` has set libuv's timer to the full delay.
    if (listAge > 0) timersBinding.scheduleTimer(Math.max(0, timerListQueue.peek().expiry - now));
  },
  /** @type {(id: number, control: number) => void} */
  controlTimer(id, control) {
    const timer = timers.get(id);
    if (control === REF) timer?.ref();
    else if (control === UNREF) timer?.unref();
    else if (control !== CLEAR) timer?.refresh();
    else if (timers.delete(id)) clearTimeout(timer);
  },
  /** @type {(description: string) => number} */
  mirrorRejection: (description) => hold(Promise.reject(revive(description))),
  /** @type {(id: number) => void} */
  rejectionHandled(id) {
    held(id).catch(() => {});
  },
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
