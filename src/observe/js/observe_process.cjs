'use strict';
// Watches exit-code writes and child processes from below Node's public API, so that the program
// finds every function, listener and property as Node left it.

const { fileURLToPath } = require('url');
const { getCallSites } = require('util');

const { apply } = Reflect;
const FRAMES_SEARCHED = 48;

/**
 * @typedef {object} Internals
 * @property {(name: string) => any} binding Node's `internalBinding`.
 * @property {() => void} onExitCode Called after each assignment to `process.exitCode`.
 */

/** @type {Internals | null | undefined} */
let reached;

/**
 * The nearest frame in the user's program.
 * @returns {string | undefined} `file:line:column`, or nothing when only Node is on the stack.
 */
function callSite() {
  for (const { scriptName, lineNumber, columnNumber } of getCallSites(FRAMES_SEARCHED)) {
    if (!scriptName || !lineNumber || scriptName.startsWith('node:') || scriptName.startsWith('procstate:')) continue;
    const file = scriptName.startsWith('file:///') ? fileURLToPath(scriptName) : scriptName;
    return `${file}:${lineNumber}:${columnNumber}`;
  }
  return undefined;
}

/**
 * `process.exitCode` cannot be redefined, but its setter stores into a variable, `fields`, that a
 * debugger can replace. So pause in the setter once, put a reporting proxy there and disconnect:
 * no debugger stays attached while the program runs.
 * @returns {Internals | null}
 */
function reachInternals() {
  const session = new (require('inspector').Session)();
  /** @type {(method: string, params?: object) => any} */
  const post = (method, params) => {
    let reply;
    session.post(method, params, (_error, result) => { reply = result; }); // same thread: answered at once
    return reply;
  };
  /** @type {Internals | null} */
  let internals = null;
  /** @type {(fields: Int32Array, lastWritten: number, binding: Internals['binding']) => Int32Array} */
  const probe = (fields, lastWritten, binding) => {
    const found = { binding, onExitCode() {} };
    const lastKey = String(lastWritten);
    internals = found;
    return new Proxy(fields, {
      set(_fields, key, value) {
        fields[Number(key)] = value;
        if (key === lastKey) found.onExitCode();
        return true;
      },
    });
  };
  session.on('Debugger.paused', ({ params: { callFrames: [{ callFrameId, scopeChain }] } }) => {
    const expression = 'code(fields, kHasExitCode, internalBinding)';
    const { objectId } = post('Debugger.evaluateOnCallFrame', { callFrameId, expression }).result;
    const scopeNumber = scopeChain.findIndex((scope) => scope.type === 'block');
    if (internals) post('Debugger.setVariableValue', { callFrameId, scopeNumber, variableName: 'fields', newValue: { objectId } });
    post('Debugger.resume');
  });
  try {
    session.connect();
    post('Debugger.enable');
    const expression = 'Object.getOwnPropertyDescriptor(process, "exitCode").set';
    post('Debugger.setBreakpointOnFunctionCall', { objectId: post('Runtime.evaluate', { expression }).result.objectId });
    Reflect.set(process, 'exitCode', probe);
  } catch {
    // The setter refuses a function, so the code stays as it was. The permission model refuses the session.
  }
  session.disconnect();
  return internals;
}

/** @returns {Internals | null} Null where Node allows no inspector session, as under `--permission`. */
function nodeInternals() {
  if (reached === undefined) reached = process.features.inspector ? reachInternals() : null;
  return reached;
}

/**
 * Reports each accepted assignment to `process.exitCode`, those made by `process.exit` included.
 * @param {(value: number | null, site: string | undefined) => void} onWrite
 */
function watchExitCode(onWrite) {
  const internals = nodeInternals();
  if (internals) internals.onExitCode = () => onWrite(/** @type {number | undefined} */ (process.exitCode) ?? null, callSite());
}

/**
 * Reports each child that starts and each that is reaped. A synchronous child gets both calls when it has ended.
 * @param {(pid: number, program: string) => void} onSpawn
 * @param {(pid: number, code: number | null, signal: string | null) => void} onReap
 */
function watchChildren(onSpawn, onReap) {
  const internals = nodeInternals();
  if (!internals) return;
  const { prototype } = internals.binding('process_wrap').Process;
  const start = prototype.spawn;
  /** @type {(this: { pid: number, onexit: Function }, ...args: any[]) => unknown} */
  prototype.spawn = function spawn(...args) {
    const error = apply(start, this, args);
    if (error) return error;
    const { pid, onexit } = this;
    this.onexit = (/** @type {number} */ code, /** @type {string} */ signal) => {
      onReap(pid, signal ? null : code, signal || null);
      return apply(onexit, this, [code, signal]);
    };
    onSpawn(pid, args[0].file ?? args[0]); // an options object before Node 26
    return error;
  };
  const synchronous = internals.binding('spawn_sync');
  const run = synchronous.spawn;
  synchronous.spawn = function spawn(/** @type {{ file: string }} */ options) {
    const result = apply(run, this, [options]);
    if (result.pid) {
      onSpawn(result.pid, options.file);
      onReap(result.pid, result.status, result.signal || null);
    }
    return result;
  };
}

module.exports = { callSite, nodeInternals, watchChildren, watchExitCode };
