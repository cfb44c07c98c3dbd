'use strict';
// Whose JavaScript is running, and what stopping it would leave half done. A stop runs no `finally`.

const { internalBinding, requireInternal } = require('./internals.cjs');

const Frame = requireInternal('internal/async_context_frame');
const { clearAsyncIdStack } = requireInternal('internal/async_hooks');
const { Immediate, Timeout, immediateInfoFields, immediateQueue } = requireInternal('internal/timers');
const asyncWrap = internalBinding('async_wrap');

/** @type {import('async_hooks').AsyncLocalStorage<number | undefined> | undefined} */
let requests;

/**
 * Node takes up its list of immediates again after a stop, at the one that was running. If that
 * was the first, it has not yet noted the list.
 * @param {any} immediate
 */
function leaveListWhole(immediate) {
  Object.assign(immediate, { _destroyed: false, _onImmediate() {} });
  internalBinding('timers').immediateInfo[immediateInfoFields.kCount]++;
  if (immediate._idlePrev !== null) return;
  let last = immediate;
  while (last._idleNext !== null) last = last._idleNext;
  last._idleNext = immediateQueue.head;
  if (immediateQueue.head === null) immediateQueue.tail = last;
  else immediateQueue.head._idlePrev = last;
  immediateQueue.head = immediate;
}

function leaveContexts() {
  clearAsyncIdStack();
  Frame.set(undefined);
}

/** What the core calls. */
const entries = {
  /** Node would abort when it finds a context that a stop has left entered. */
  allowInterrupts() {
    if (asyncWrap.async_hook_fields[asyncWrap.constants.kCheck] > 0) asyncWrap.async_hook_fields[asyncWrap.constants.kCheck]--;
  },
  /**
   * Node 22 keeps stores by async hooks, which slow every promise, and on objects that outlast the callback.
   * @type {(id?: number, isLimited?: number) => boolean} Whether to call it again, with nothing.
   */
  enterRequest(id, isLimited) {
    if (!Frame.enabled && isLimited === 0) return false;
    requests ??= new (/** @type {typeof import('async_hooks')} */ (require('async_hooks')).AsyncLocalStorage)();
    requests.enterWith(id);
    return !Frame.enabled;
  },
  requestInContext: () => requests?.getStore(),
  /** @param {number} isLoading */
  prepareToStop(isLoading) {
    for (const resource of asyncWrap.execution_async_resources) {
      if (resource instanceof Timeout) require('timers').clearTimeout(resource);
      if (resource instanceof Immediate) leaveListWhole(resource);
    }
    leaveContexts();
    if (!isLoading) return;
    // The next request would get what they have exported so far.
    const { _cache: modules } = /** @type {any} */ (require('module'));
    for (const file of Object.keys(modules)) {
      if (modules[file]?.loaded === false) delete modules[file];
    }
  },
  recoverFromInterrupt: leaveContexts,
};

module.exports = { entries };
