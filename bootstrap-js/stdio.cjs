'use strict';
// Sends `process.stdout` and `process.stderr` through the core's ordered writers.
// Files and terminals are written synchronously and cannot fall behind, so only pipes need it.

const { Buffer } = require('buffer');
const { native, requireInternal, tracing } = require('./internals.cjs');

const { ErrnoException } = requireInternal('internal/errors');
const { apply } = Reflect;

/** @typedef {(error?: Error) => void} Done */
/** @typedef {{ chunk: string | Uint8Array, encoding: BufferEncoding }} Chunk */

/** @type {Record<number, { stream: any, write: Function, waiting?: Done } | undefined>} By descriptor, once used. */
const outputs = {};

/** @param {Chunk} pending */
function bytesOf({ chunk, encoding }) {
  return typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk;
}

/**
 * @param {object} stream
 * @param {string} name
 * @param {unknown} value
 */
function override(stream, name, value) {
  Object.defineProperty(stream, name, { value, writable: true, configurable: true });
}

/**
 * @param {number} fd
 * @param {{ stream: any, waiting?: Done }} output
 */
function divertPipe(fd, output) {
  const { stream } = output;
  /** @type {(bytes: Uint8Array, done: Done) => void} */
  const send = (bytes, done) => {
    const result = native.write(fd, bytes);
    stream._bytesDispatched += bytes.length;
    if (result > 0) output.waiting = done;
    else done(result < 0 ? new ErrnoException(result, 'write') : undefined);
  };
  override(stream, '_bytesDispatched', 0);
  override(stream, '_write', (/** @type {Chunk['chunk']} */ chunk, /** @type {BufferEncoding} */ encoding, /** @type {Done} */ done) => {
    send(bytesOf({ chunk, encoding }), done);
  });
  override(stream, '_writev', (/** @type {Chunk[]} */ chunks, /** @type {Done} */ done) => send(Buffer.concat(chunks.map(bytesOf)), done));
}

/** @param {any} stream */
function traceWrites(stream) {
  override(stream, 'write', /** @this {any} */ function write(/** @type {any[]} */ ...args) {
    const [chunk, encoding] = args;
    if (typeof chunk === 'string' || ArrayBuffer.isView(chunk)) {
      native.traceOutput(Buffer.byteLength(/** @type {any} */ (chunk), Buffer.isEncoding(encoding) ? encoding : undefined));
    }
    return apply(Object.getPrototypeOf(stream).write, this, args);
  });
}

/**
 * Node makes the stream at first use.
 * @param {'stdout' | 'stderr'} name
 * @param {number} fd
 */
function adoptAtFirstUse(name, fd) {
  const create = /** @type {() => any} */ (Object.getOwnPropertyDescriptor(process, name)?.get);
  Object.defineProperty(process, name, {
    get() {
      const stream = create();
      if (outputs[fd]?.stream !== stream) {
        if (tracing && fd === 1) traceWrites(stream);
        const output = outputs[fd] = { stream, write: stream.write };
        if (stream._type === 'pipe') divertPipe(fd, output);
      }
      return stream;
    },
  });
}

/** What the core calls. */
const entries = {
  /** @type {(fd: number, bytes: ArrayBuffer) => boolean} */
  writeBehindIsland(fd, bytes) {
    const output = outputs[fd];
    if (output === undefined) return false;
    const { stream, write } = output;
    if (stream.writableLength === 0 && !stream.writableCorked && !stream.writableEnded && stream.write === write) return false;
    stream.write(Buffer.from(bytes));
    return true;
  },
  /** @type {(fd: number, errno: number) => boolean} */
  outputDrained(fd, errno) {
    const output = outputs[fd];
    const done = output?.waiting;
    if (output) output.waiting = undefined;
    done?.(errno === 0 ? undefined : new ErrnoException(-errno, 'write'));
    return true;
  },
  /** What waits behind a slow pipe. What a program has corked is lost, as in Node. */
  surrenderOutput() {
    for (let fd = 1; fd <= 2; fd++) {
      const output = outputs[fd];
      if (output?.waiting === undefined || output.stream.writableCorked) continue;
      for (const pending of output.stream.writableBuffer) native.write(fd, bytesOf(pending));
    }
  },
};

function install() {
  adoptAtFirstUse('stdout', 1);
  adoptAtFirstUse('stderr', 2);
}

module.exports = { entries, install };
