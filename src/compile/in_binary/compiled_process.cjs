'use strict';
// The parts of `process` that a compiled program keeps by itself until Node loads, and then shares:
// stdin, warnings, and the command that starts the program. The adapter calls these functions.

const { Buffer } = require('buffer');
const { internalBinding } = require('./internals.cjs');

const { stringify } = JSON;

/** @typedef {(bytes: Uint8Array) => void} Compiled A function of the adapter's. */
/** @typedef {{ file: string, args: string[], envPairs?: string[] }} SpawnOptions */
/** @typedef {(command: string[]) => { command: string[], flags: string[] } | null} Restart */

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

/**
 * Node cannot run a binary as a script, so a spawn of `node PROGRAM` becomes one of the program.
 * @param {{ spawn: (...parameters: any[]) => unknown }} spawner
 * @param {Restart} restart
 */
function redirectSpawns(spawner, restart) {
  /** @type {(options: SpawnOptions) => SpawnOptions} */
  const redirect = (options) => {
    const { file, args, envPairs } = options;
    const { command, flags } = restart([file, ...args.slice(1)]) ?? {};
    if (command === undefined) return options;
    return { ...options, file: command[0], args: command[0] === file ? command.with(0, args[0]) : command, envPairs: withNodeOptions(envPairs, flags) };
  };
  const { spawn: original } = spawner;
  spawner.spawn = function spawn(...parameters) {
    if (typeof parameters[0] === 'object') return original.call(this, redirect(parameters[0]));
    // Node 26 passes the options one by one.
    const [file, args, cwd, envPairs, ...rest] = parameters;
    const options = redirect({ file, args, envPairs });
    return original.call(this, options.file, options.args, cwd, options.envPairs, ...rest);
  };
}

/**
 * @param {string[] | undefined} pairs
 * @param {string[]} [flags]
 */
function withNodeOptions(pairs, flags = []) {
  if (pairs === undefined || flags.length === 0) return pairs;
  const inherited = pairs.find((pair) => pair.startsWith('NODE_OPTIONS=')) ?? 'NODE_OPTIONS=';
  const quoted = flags.map((flag) => `"${flag.replace(/["\\]/g, '\\$&')}"`);
  return [...pairs.filter((pair) => pair !== inherited), [inherited, ...quoted].join(' ')];
}

module.exports = {
  /** @param {(node: string, program: string, command: string) => string} rewrite A `Restart`, in JSON. */
  install(rewrite) {
    const [node, program] = process.argv;
    /** @type {Restart} */
    const restart = (command) => (command.some((word) => word.includes(program)) ? JSON.parse(rewrite(node, program, stringify(command))) : null);
    redirectSpawns(internalBinding('process_wrap').Process.prototype, restart);
    redirectSpawns(internalBinding('spawn_sync'), restart);
  },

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
