'use strict';
// The island's half of procstate. The bridge loads it before any of the program's JavaScript, and
// finds here the functions that the core calls by name.

const { describe } = require('./errors.cjs');
const exitState = require('./exit_state.cjs');
const { release } = require('./held_values.cjs');
const { internalBinding, native, requireInternal, tracing } = require('./internals.cjs');
const nativeJobs = require('./native_jobs.cjs');
const processEmitter = require('./process_emitter.cjs');
const signalHooks = require('./signal_hooks.cjs');
const stdio = require('./stdio.cjs');
const { followNativeChdir } = require('./working_directory.cjs');

const forWhy = tracing && native.isDetailed() ? require('./observe_for_why.cjs') : undefined;
const asyncWrap = internalBinding('async_wrap');
const { immediateInfo } = internalBinding('timers');

function traceExitCodeAndChildren() {
  const { callSite, watchChildren, watchExitCode } = require('./observe_process.cjs');
  watchExitCode((value, site) => native.traceExitCode(value ?? undefined, site));
  watchChildren(
    (pid, program) => native.traceSpawn(pid, program, callSite()),
    (pid, code, signal) => native.traceReap(pid, code ?? undefined, signal ?? undefined),
  );
}

/**
 * @param {boolean} wholeProgram Whether Node runs the program, as under `procstate run`.
 * @param {string} compileCache A folder, or empty. Node does without one that it cannot write to.
 */
function install(wholeProgram, compileCache) {
  if (compileCache) requireInternal('internal/modules/helpers').enableCompileCache(compileCache);
  if (tracing) traceExitCodeAndChildren();
  if (!wholeProgram) followNativeChdir();
  stdio.install(!wholeProgram);
  processEmitter.install();
  signalHooks.install();
  forWhy?.install();
  native.ready();
}

/** Node loads the modules of `--import` before a program's own. Returns a promise if there are any. */
function loadImports() {
  const { getOptionValue } = requireInternal('internal/options');
  if (getOptionValue('--import').length + getOptionValue('--experimental-loader').length === 0) return null;
  return new Promise((loaded) => requireInternal('internal/modules/run_main').runEntryPointWithESMLoader(() => loaded(null)));
}

module.exports = {
  ...exitState.entries,
  ...nativeJobs.entries,
  ...processEmitter.entries,
  ...signalHooks.entries,
  ...stdio.entries,
  describe,
  install,
  loadImports,
  openNodeApi() {
    Object.assign(/** @type {any} */ (process)._linkedBinding('procstate'), require('./values.cjs'));
  },
  release,
  takeCensus: (/** @type {number} */ isEnding) => forWhy?.takeCensus(isEnding),
  /** Node's own counters, which the bridge reads in place. Each view starts at its field. */
  fields: {
    tickFlags: internalBinding('task_queue').tickInfo,
    exiting: exitState.exiting,
    hookCount: asyncWrap.async_hook_fields.subarray(asyncWrap.constants.kTotals),
    immediateCount: immediateInfo,
    runsImmediates: immediateInfo.subarray(requireInternal('internal/timers').immediateInfoFields.kHasOutstanding),
  },
};
