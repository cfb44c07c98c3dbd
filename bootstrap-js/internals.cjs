'use strict';
// The two things below the host: the core, and the parts of Node that have no public API.

/**
 * What the core offers. Those that run native code return a description of its throw, or nothing.
 * @typedef {object} Native
 * @property {() => void} ready The host is installed, and the core may add its listeners.
 * @property {() => number} isTracing
 * @property {(name: string) => number} eventKey
 * @property {(key: number, prepend: boolean, once: boolean, identity?: number, name?: string, site?: string) => number} add
 * @property {(key: number, id: number, reason: number) => void} remove
 * @property {(key: number) => number} arm A negative errno, or 0.
 * @property {(key: number) => void} disarm
 * @property {(pid: number, signal: number) => number | undefined} killIfArmed
 * @property {(identity: number, kind: number, first?: number | string, second?: boolean) => string | undefined} callListener
 * @property {(identity: number) => void} forget
 * @property {(restIsOurs: boolean) => string | undefined} runTick
 * @property {() => string | undefined} runMicrotask
 * @property {(id: number) => string | undefined} runImmediate
 * @property {(id: number) => string | undefined} runTimer
 * @property {() => string | undefined} runParked
 * @property {(fd: number) => number} openStream Says whether the descriptor is blocking.
 * @property {(fd: number, bytes: Uint8Array, mayBlock: boolean) => number} write 0 when written, 1 when queued, or a negative errno.
 * @property {(key: number, code?: number) => void} traceEmit
 * @property {(key: number, id: number) => void} traceCall
 * @property {(value?: number, site?: string) => void} traceExitCode
 * @property {(pid: number, program: string, site?: string) => void} traceSpawn
 * @property {(pid: number, code?: number, signal?: string) => void} traceReap
 * @property {(bytes: number) => void} traceOutput
 * @property {(fromPromise: boolean, message: string, site?: string) => void} traceUncaught
 * @property {() => number} isDetailed Whether the trace is for `procstate why`.
 * @property {(json: string) => void} traceDetail
 * @property {() => void} traceEnding
 */

/** @type {(id: string) => any} */
const requireInternal = require;
/** @type {(name: string) => any} */
const internalBinding = requireInternal('internal/bootstrap/realm').internalBinding;
/** @type {Native} */
const native = requireInternal('procstate:native');

module.exports = { internalBinding, native, requireInternal, tracing: native.isTracing() === 1 };
