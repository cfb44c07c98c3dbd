'use strict';
// The exit code and the ways of ending, for native code once Node holds them.

const { revive } = require('./errors.cjs');
const { held, hold } = require('./held_values.cjs');
const { internalBinding, requireInternal } = require('./internals.cjs');
const { rejectionArguments } = require('./native_listeners.cjs');

const { constants: { kExitCode, kExiting, kHasExitCode }, privateSymbols } = internalBinding('util');
const errors = internalBinding('errors');
/** @type {any} */
const self = process;
/** @type {Int32Array} What `process.exitCode` and `process._exiting` store into. */
const fields = self[privateSymbols.exit_info_private_symbol];
const { exit, reallyExit } = self;

/** What the core calls. */
const entries = {
  exitCode: () => (fields[kHasExitCode] ? fields[kExitCode] : undefined),
  /** @type {(code?: number) => void} */
  setExitCode(code) {
    fields[kHasExitCode] = code === undefined ? 0 : 1;
    if (code !== undefined) fields[kExitCode] = code;
    // In older releases of Node 22, the getter reads a copy that only the setter writes.
    if (self.exitCode !== code) self.exitCode = code;
  },
  markExiting() {
    fields[kExiting] = 1;
  },
  /** @type {(code?: number) => void} */
  exit(code) {
    if (code === undefined) return self.exit();
    if (self.exit !== exit) return self.exit(code);
    // Node's own would write the code through its setter, which a trace takes for the island's write.
    entries.setExitCode(code);
    self.exit();
  },
  /** @type {(status: number) => void} */
  abandon: (status) => reallyExit(status),
  /** @type {(description: string, fromPromise: number) => void} */
  reportUncaught(description, fromPromise) {
    errors.triggerUncaughtException(revive(description), fromPromise === 1); // node-do-not-add-exception-line
  },
  /** @type {(description: string) => number} */
  mirrorRejection: (description) => hold(Promise.reject(revive(description))),
  /** @type {(id: number) => void} */
  rejectionHandled(id) {
    held(id).catch(() => {});
  },
  /** @type {(description: string) => void} */
  reportRejection(description) {
    const [reason, promise] = rejectionArguments(description);
    if (self.emit('unhandledRejection', reason, promise)) return;
    const { isError } = requireInternal('internal/util');
    const error = isError(reason) ? reason : Object.assign(new Error(String(reason)), { code: 'ERR_UNHANDLED_REJECTION' });
    errors.triggerUncaughtException(error, true); // node-do-not-add-exception-line
  },
};

module.exports = { entries, exiting: fields.subarray(kExiting) };
