'use strict';
// Watches exit-code writes and child processes from below Node's public API, so that the program
// finds every function, listener and property as Node left it.

const { internalBinding } = require('./internals.cjs');
const { idOf, withSession } = require('./observe_session.cjs');
const { callSite } = require('./places.cjs');

const { apply } = Reflect;

/**
 * Reports each accepted assignment to `process.exitCode`, those made by `process.exit` included.
 *
 * That property cannot be redefined, but its setter stores into a variable, `fields`, that a debugger can replace.
 * So pause in the setter once, put a reporting proxy there and disconnect: no debugger stays attached.
 * @param {(value: number | null, site: string | undefined) => void} onWrite
 */
function watchExitCode(onWrite) {
  /** @type {(fields: Int32Array, code: number, hasCode: number) => Int32Array} */
  const probe = (fields, code, hasCode) => new Proxy(fields, {
    set(_fields, key, value) {
      fields[Number(key)] = value;
      if (Number(key) === hasCode) onWrite(value ? fields[code] : null, callSite());
      return true;
    },
  });
  try {
    withSession(internalBinding('inspector'), (post) => {
      post('Debugger.enable');
      post('Debugger.setBreakpointOnFunctionCall', { objectId: idOf(post, Object.getOwnPropertyDescriptor(process, 'exitCode')?.set) });
      Reflect.set(process, 'exitCode', probe);
    }, (method, params, post) => {
      if (method !== 'Debugger.paused') return;
      const [{ callFrameId, scopeChain }] = params.callFrames;
      const { result, exceptionDetails } = post('Debugger.evaluateOnCallFrame', { callFrameId, expression: 'code(fields, kExitCode, kHasExitCode)' });
      const scopeNumber = scopeChain.findIndex((/** @type {{ type: string }} */ scope) => scope.type === 'block');
      if (!exceptionDetails) post('Debugger.setVariableValue', { callFrameId, scopeNumber, variableName: 'fields', newValue: { objectId: result.objectId } });
      post('Debugger.resume');
    });
  } catch {
    // The setter refuses a function, so the code stays as it was. The permission model refuses the session.
  }
}

/**
 * Reports each child that starts and each that is reaped. A synchronous child gets both calls when it has ended.
 * @param {(pid: number, program: string) => void} onSpawn
 * @param {(pid: number, code: number | null, signal: string | null) => void} onReap
 */
function watchChildren(onSpawn, onReap) {
  const { prototype } = internalBinding('process_wrap').Process;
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
  const synchronous = internalBinding('spawn_sync');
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

module.exports = { callSite, watchChildren, watchExitCode };
