'use strict';
// The parts of `process` that a compiled program keeps by itself until Node loads, and then shares:
// stdin and warnings. The adapter calls these functions.

const { Buffer } = require('buffer');

const { stringify } = JSON;

/** @typedef {(bytes: Uint8Array) => void} Compiled A function of the adapter's. */

/** @param {string | Uint8Array} [chunk] */
function bytesOf(chunk = '') {
  return typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
}

/**
 * Removes the last listener that stands for a compiled function.
 * @param {NodeJS.EventEmitter} emitter
 * @param {string} event
 * @param {number} key The function's address.
 */
function removeListener(emitter, event, key) {
  const listener = emitter.listeners(event).findLast((each) => 'key' in each && each.key === key);
  if (listener) emitter.off(event, /** @type {() => void} */ (listener));
}

/** @type {AsyncIterator<string | Uint8Array>} */
let stdinChunks;

module.exports = {
  /** @type {(_: null, handOver: Compiled) => void} Node makes the stream at its first use. */
  whenStdinIsUsed(_, handOver) {
    const { get: create } = /** @type {{ get: () => unknown }} */ (Object.getOwnPropertyDescriptor(process, 'stdin'));
    Object.defineProperty(process, 'stdin', {
      get() {
        Object.defineProperty(process, 'stdin', { get: create });
        const stream = create();
        handOver(bytesOf());
        return stream;
      },
    });
  },
  /** @type {(listening: { event: string, once: boolean, key: number }, compiled: Compiled) => void} */
  onStdin({ event, once, key }, compiled) {
    const listener = (/** @type {Error | string | Uint8Array} */ value) => compiled(bytesOf(value instanceof Error ? value.message : value));
    process.stdin[once ? 'once' : 'on'](event, Object.assign(listener, { key }));
  },
  offStdinData: (/** @type {number} */ key) => removeListener(process.stdin, 'data', key),
  /** @param {'pause' | 'resume' | 'destroy'} method */
  controlStdin(method) {
    process.stdin[method]();
  },
  /** @type {(_: null, take: Compiled) => void} No bytes mean the end. */
  nextStdinChunk(_, take) {
    stdinChunks ??= process.stdin[Symbol.asyncIterator]();
    stdinChunks.next().then(({ value }) => take(bytesOf(value)), () => take(bytesOf()));
  },

  /** @type {(key: number, compiled: Compiled) => void} */
  onWarning(key, compiled) {
    /** @param {Error} warning */
    const listener = (warning) => {
      const fields = Object.entries(warning).filter(([, value]) => typeof value === 'string' || typeof value === 'number');
      const { name, message, stack } = warning;
      compiled(bytesOf(stringify({ name, message, stack, ...Object.fromEntries(fields) })));
    };
    process.on('warning', Object.assign(listener, { key }));
  },
  offWarning: (/** @type {number} */ key) => removeListener(process, 'warning', key),
  /** @param {{ name: string, message: string, code?: string, detail?: string }} warning */
  emitWarning({ name, message, code, detail }) {
    process.emitWarning(message, { type: name, code, detail });
  },

  /**
   * Repeats a compiled write to a pipe with no reader, so that the stream and the console hear of it.
   * @param {{ fd: number, fromConsole: boolean }} write
   */
  meetClosedPipe({ fd, fromConsole }) {
    const stream = fd === 1 ? process.stdout : process.stderr;
    if (fromConsole) new console.Console(stream).log();
    else stream.write('\n');
  },
};
