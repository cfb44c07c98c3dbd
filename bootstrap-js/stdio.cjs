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
 * @param {boolean} keepsBlocking Undo Node's `O_NONBLOCK`, which would break the host's own writes.
 */
function divertPipe(fd, output, keepsBlocking) {
  const { stream } = output;
  let mayBlock = !keepsBlocking;
  if (keepsBlocking) {
    const { _handle: handle, _handle: { setBlocking } } = stream;
    handle.setBlocking(true);
    override(handle, 'setBlocking', (/** @type {boolean} */ blocking) => {
      mayBlock = blocking;
      return apply(setBlocking, handle, [true]);
    });
  }
  /** @type {(bytes: Uint8Array, done: Done) => void} */
  const send = (bytes, done) => {
    const result = native.write(fd, bytes, mayBlock);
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
 * @param {boolean} hasHost Whether a native program shares the descriptor.
 */
function adoptAtFirstUse(name, fd, hasHost) {
  const create = /** @type {() => any} */ (Object.getOwnPropertyDescriptor(process, name)?.get);
  Object.defineProperty(process, name, {
    get() {
      const wasBlocking = outputs[fd] === undefined && native.openStream(fd) === 1;
      const stream = create();
      if (outputs[fd]?.stream !== stream) {
        if (tracing && fd === 1) traceWrites(stream);
        const output = outputs[fd] = { stream, write: stream.write };
        if (stream._type === 'pipe') divertPipe(fd, output, hasHost && wasBlocking);
      }
      return stream;
    },
  });
}

/** What the core calls. */
const entries = {
  /** @type {(fd: number) => boolean} Whether a native write must go through the stream. */
  streamIsNeeded(fd) {
    const output = outputs[fd];
    if (output === undefined) return false;
    const { stream, write } = output;
    return stream.writableLength > 0 || stream.writableCorked > 0 || stream.writableEnded || stream.write !== write;
  },
  /** @type {(fd: number, bytes: ArrayBuffer) => void} */
  writeToStream: (fd, bytes) => void outputs[fd]?.stream.write(Buffer.from(bytes)),
  /** @type {(fd: number, status: number) => void} */
  streamDrained(fd, status) {
    const output = outputs[fd];
    const done = output?.waiting;
    if (output) output.waiting = undefined;
    done?.(status === 0 ? undefined : new ErrnoException(status, 'write'));
  },
  /** What waits behind a slow pipe. What a program has corked is lost, as in Node. */
  handOverBacklog() {
    for (let fd = 1; fd <= 2; fd++) {
      const output = outputs[fd];
      if (output?.waiting === undefined || output.stream.writableCorked) continue;
      for (const pending of output.stream.writableBuffer) native.write(fd, bytesOf(pending), false);
    }
  },
};

/** @param {boolean} hasHost */
function install(hasHost) {
  adoptAtFirstUse('stdout', 1, hasHost);
  adoptAtFirstUse('stderr', 2, hasHost);
}

module.exports = { entries, install };
