'use strict';
// The hooks that arm and disarm signals. They replace Node's, under the same names, so libuv never
// owns a signal for a listener.

const { Context, runIn } = require('./async_contexts.cjs');
const { native, requireInternal } = require('./internals.cjs');
const { listOf } = require('./listener_lists.cjs');
const { captureEmit } = require('./process_emitter.cjs');

const { ErrnoException } = requireInternal('internal/errors');

/** @type {({ context: Context, emit: () => unknown } | undefined)[]} By event key. */
const armed = new Array(256).fill(undefined);

/** @param {unknown} type */
function startListeningIfSignal(type) {
  const list = listOf(type);
  if (list?.number === undefined || armed[list.key] !== undefined) return;
  const context = new Context('SIGNALWRAP');
  const errno = native.arm(list.key);
  if (errno !== 0) {
    context.destroy();
    throw new ErrnoException(errno, 'uv_signal_start');
  }
  armed[list.key] = { context, emit: captureEmit(list) };
}

/** @param {unknown} type */
function stopListeningIfSignal(type) {
  const list = listOf(type);
  const signal = list && armed[list.key];
  if (!list || !signal || process.listenerCount(list.name) !== 0) return;
  list.follow(false);
  armed[list.key] = undefined;
  native.disarm(list.key);
  signal.context.destroy();
}

/** @param {number} key */
function deliver(key) {
  const signal = armed[key];
  if (signal) runIn(signal.context, signal.emit);
  return true;
}

/**
 * Puts a hook in the place of Node's, with no event and no change of order.
 * @param {string} event
 * @param {Function} hook
 */
function replaceHook(event, hook) {
  const nodeHook = requireInternal('internal/process/signal')[hook.name];
  const table = /** @type {any} */ (process)._events;
  if (table[event] === nodeHook) table[event] = hook;
  else table[event][table[event].indexOf(nodeHook)] = hook;
}

/**
 * Before a process signals itself, Node runs its exit hooks (profiles, coverage, the inspector)
 * unless it knows of a listener. It does not know of the core's.
 */
function spareExitHooks() {
  const binding = /** @type {any} */ (process);
  const { _kill: nodeKill, pid: ownPid } = binding;
  binding._kill = function _kill(/** @type {number} */ pid, /** @type {number} */ signal) {
    const target = pid | 0;
    const reachesUs = target === ownPid || target === -ownPid || target === 0 || target === -1;
    return (reachesUs ? native.killIfArmed(target, signal | 0) : undefined) ?? nodeKill(pid, signal);
  };
}

function install() {
  replaceHook('newListener', startListeningIfSignal);
  replaceHook('removeListener', stopListeningIfSignal);
  spareExitHooks();
  // Flags such as --report-on-signal have armed their signals through Node's hook by now.
  const { stopListeningIfSignal: nodeDisarm } = requireInternal('internal/process/signal');
  for (const name of process.eventNames()) {
    const list = listOf(name);
    if (list === undefined) continue;
    const table = /** @type {any} */ (process)._events;
    const listeners = table[name];
    table[name] = undefined;
    nodeDisarm(name);
    table[name] = listeners;
    startListeningIfSignal(name);
  }
}

module.exports = { entries: { deliver }, install };
