'use strict';
// Async contexts for callbacks that Node did not schedule: signals, native I/O and awaits.

const { requireInternal } = require('./internals.cjs');

const Frame = requireInternal('internal/async_context_frame');
const { emitAfter, emitBefore, emitDestroy, emitInit, getDefaultTriggerAsyncId, newAsyncId } = requireInternal('internal/async_hooks');

class Context {
  /** @param {string} type What async hooks call the resource. */
  constructor(type) {
    /** @type {number} */
    this.asyncId = newAsyncId();
    /** @type {number} */
    this.triggerId = getDefaultTriggerAsyncId();
    /** @type {unknown} */
    this.frame = Frame.current();
    emitInit(this.asyncId, type, this.triggerId, this);
  }

  destroy() {
    emitDestroy(this.asyncId);
  }
}

/**
 * As with Node's own callbacks, a throw leaves the context in place for `uncaughtException`.
 * @param {Pick<Context, 'asyncId' | 'triggerId' | 'frame'>} context
 * @param {() => unknown} callback
 */
function runIn(context, callback) {
  const outer = Frame.exchange(context.frame);
  emitBefore(context.asyncId, context.triggerId, context);
  const result = callback();
  emitAfter(context.asyncId);
  Frame.set(outer);
  return result;
}

const rootId = newAsyncId();

/** A new object each time, because Node 22 keeps stores on the resource. */
function rootContext() {
  return { asyncId: rootId, triggerId: 0, frame: undefined };
}

module.exports = { Context, rootContext, runIn };
