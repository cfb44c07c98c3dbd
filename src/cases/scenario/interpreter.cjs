// Carries out a scenario's steps in plain JavaScript. Run as a program it is the oracle and plays both
// sides; loaded as a module it plays the island. It is one file, as Node's start-up snapshots require.
'use strict';

const fs = require('node:fs');

/**
 * @typedef {'load' | Record<string, any>} Step One key, the kind of step, and its argument.
 * @typedef {Record<string, {times?: number, do?: Step[]}>} Functions
 * @typedef {{ref(): unknown, unref(): unknown, clear(): unknown, hasRef?(): boolean, refresh?(): unknown, send?(): unknown}} Handle
 */

const MAX_TIMES = 100;
// Node's timers read a clock of whole milliseconds, which may lag by one more.
const CLOCK_SLACK_MS = 2;

/** @type {NodeJS.EventEmitter} */
const emitter = process;
/** @type {import('node:async_hooks').AsyncLocalStorage<string> | undefined} */
let storage;

/** @param {string} line */
function log(line) {
  process.stdout.write(`${line}\n`);
}

/** @param {number} ms */
function block(ms) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

function now() {
  return Number(process.hrtime.bigint()) / 1e6;
}

/**
 * The kernel's letter for a task's state, or `X` when it is gone.
 * @param {string} folder
 */
function stateOf(folder) {
  try {
    const stat = fs.readFileSync(`${folder}/stat`, 'utf8');
    return stat[stat.lastIndexOf(')') + 2];
  } catch {
    return 'X';
  }
}

/** Blocks until the other threads sleep, so that what they had to tell the loop has been told. */
function awaitOtherThreads() {
  const busy = (/** @type {string} */ id) => Number(id) !== process.pid && 'RD'.includes(stateOf(`/proc/self/task/${id}`));
  while (fs.readdirSync('/proc/self/task').some(busy)) block(0.2);
}

/**
 * The arguments that an event emitted by hand carries.
 * @param {string} event
 */
function argumentsFor(event) {
  if (event === 'exit' || event === 'beforeExit') return [0];
  if (event === 'uncaughtException') return [new Error('emitted'), event];
  return [event === 'unhandledRejection' ? new Error('emitted') : event];
}

/** @param {unknown[]} args */
function describeArguments([first, second]) {
  if (!(first instanceof Error)) return String(first);
  return typeof second === 'string' ? `${first.message}, ${second}` : first.message;
}

/**
 * The value of `key`, made on first use.
 * @template T
 * @param {Map<string, T>} map
 * @param {string} key
 * @param {() => T} make
 * @returns {T}
 */
function entry(map, key, make) {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

/** One side's listeners, handles and promises, and the steps that act on them. */
class Side {
  /** @type {Map<string, (...args: unknown[]) => void>} */
  listeners = new Map();
  /** @type {Map<string, Handle>} */
  handles = new Map();
  /** @type {Map<string, PromiseWithResolvers<void>>} */
  promises = new Map();

  /**
   * @param {'native' | 'island'} name
   * @param {Functions} functions
   * @param {(steps: Step[]) => void} cross Runs steps on the other side.
   */
  constructor(name, functions, cross) {
    this.name = name;
    this.functions = functions;
    this.cross = cross;
  }

  /** @param {Step[]} steps */
  run(steps = []) {
    for (const step of steps) {
      if (step !== 'load') this.perform(...Object.entries(step)[0]);
    }
  }

  /**
   * @param {string} kind
   * @param {any} arg
   * @returns {unknown}
   */
  perform(kind, arg) {
    switch (kind) {
      case 'native':
      case 'island': return kind === this.name ? this.run(arg) : this.cross(arg);
      case 'log': return log(arg);
      case 'show': return log(`${arg} ${this.read(arg) ?? 'none'}`);
      case 'wait': return block(arg);
      case 'chdir': return process.chdir(arg);
      case 'context': return (storage ??= new (require('node:async_hooks').AsyncLocalStorage)()).run(arg.store, () => this.run(arg.do));
      case 'tick': return process.nextTick(() => this.run(arg));
      case 'microtask': return queueMicrotask(() => this.run(arg));
      case 'then': return this.awaited(arg).then(() => this.run(arg.do), (error) => this.recover(error, arg.catch));
      case 'await': return this.resume(arg);
      case 'resolve': return this.promise(arg).resolve();
      case 'reject': return this.promise(arg).reject(new Error(arg));
      case 'immediate': return this.immediate(arg);
      case 'timeout': return this.timer(arg, false);
      case 'interval': return this.timer(arg, true);
      case 'defer': return this.defer(arg);
      case 'spawn': return this.spawn(arg);
      case 'socket': return this.socket(arg);
      case 'ref':
      case 'unref':
      case 'hasRef':
      case 'refresh':
      case 'clear':
      case 'send': return this.control(kind, arg);
      case 'on': return emitter[arg.prepend ? 'prependListener' : 'on'](arg.event, this.listener(arg.function));
      case 'once': return emitter[arg.prepend ? 'prependOnceListener' : 'once'](arg.event, this.listener(arg.function));
      case 'off': return emitter.off(arg.event, this.listener(arg.function));
      case 'offAt': return this.offAt(arg);
      case 'removeAll': return emitter.removeAllListeners(arg);
      case 'count': return log(`count ${arg} ${emitter.listenerCount(arg)}`);
      case 'emit': return log(`emitted ${arg} ${emitter.emit(arg, ...argumentsFor(arg))}`);
      case 'signal': return process.kill(process.pid, arg);
      case 'throw': throw new Error(arg);
      case 'try': return this.attempt(arg);
      case 'exitCode': return (process.exitCode = arg ?? undefined);
      case 'exit': return arg === null ? process.exit() : process.exit(arg);
      default: throw new TypeError(`unknown step ${kind}`);
    }
  }

  /** @param {string} fact */
  read(fact) {
    if (fact === 'cwd') return process.cwd();
    return fact === 'exitCode' ? process.exitCode : storage?.getStore();
  }

  /** @param {string} name */
  listener(name) {
    return entry(this.listeners, name, () => {
      const { times = MAX_TIMES, do: steps } = this.functions[name];
      let calls = 0;
      const listener = (/** @type {unknown[]} */ ...args) => {
        log(`${this.name} ${name}(${describeArguments(args)})`);
        if (++calls <= times) this.run(steps);
      };
      return Object.defineProperty(listener, 'name', { value: name });
    });
  }

  /** @param {{event: string, index: number}} arg */
  offAt({ event, index }) {
    const listener = /** @type {(() => void) | undefined} */ (emitter.listeners(event)[index]);
    if (listener) emitter.off(event, listener);
  }

  /** @param {{do?: Step[], catch?: Step[]}} arg */
  attempt(arg) {
    try {
      this.run(arg.do);
    } catch (error) {
      this.recover(error, arg.catch ?? []);
    }
  }

  /**
   * @param {unknown} error
   * @param {Step[] | undefined} steps
   */
  recover(error, steps) {
    if (!steps) throw error;
    log(`caught ${describeArguments([error])}`);
    this.run(steps);
  }

  /** @param {string} name */
  promise(name) {
    return entry(this.promises, name, () => Promise.withResolvers());
  }

  /** @param {{promise?: string}} arg */
  awaited({ promise }) {
    return promise === undefined ? Promise.resolve() : this.promise(promise).promise;
  }

  /** @param {{promise?: string, do?: Step[], catch?: Step[]}} arg */
  async resume(arg) {
    try {
      await this.awaited(arg);
    } catch (error) {
      return this.recover(error, arg.catch);
    }
    return this.run(arg.do);
  }

  /**
   * @param {string | undefined} name
   * @param {Handle} handle
   */
  keep(name, handle) {
    if (name !== undefined) this.handles.set(name, handle);
  }

  /**
   * @param {keyof Handle} operation
   * @param {string} name
   */
  control(operation, name) {
    const handle = this.handles.get(name);
    if (!handle) return log(`${this.name} has no ${name}`);
    const result = handle[operation]?.();
    if (operation === 'hasRef') log(`hasRef ${name} ${result}`);
  }

  /** @param {{name?: string, do?: Step[]}} arg */
  immediate(arg) {
    const job = setImmediate(() => this.run(arg.do));
    this.keep(arg.name, { ref: () => job.ref(), unref: () => job.unref(), hasRef: () => job.hasRef(), clear: () => clearImmediate(job) });
  }

  /**
   * @param {{name?: string, ms: number, times?: number, due?: boolean, do?: Step[]}} arg
   * @param {boolean} repeats
   */
  timer({ name, ms, times = MAX_TIMES, due, do: steps }, repeats) {
    const becomeDue = () => due && block(ms + CLOCK_SLACK_MS);
    let armedAt = now();
    let runs = 0;
    const timer = (repeats ? setInterval : setTimeout)(() => {
      if (now() - armedAt < ms - CLOCK_SLACK_MS) log('timer fired early');
      if (++runs >= times) clearTimeout(timer);
      if (repeats) becomeDue();
      this.run(steps);
    }, ms);
    const refresh = () => {
      armedAt = now();
      timer.refresh();
      becomeDue();
    };
    this.keep(name, { ref: () => timer.ref(), unref: () => timer.unref(), hasRef: () => timer.hasRef(), clear: () => clearTimeout(timer), refresh });
    becomeDue();
  }

  /** @param {Step[]} steps */
  defer(steps) {
    fs.access('/', () => this.run(steps));
    awaitOtherThreads();
  }

  /** @param {{name?: string, end: 'never' | {code?: number, signal?: string}, due?: boolean, do?: Step[]}} arg */
  spawn({ name, end, due, do: steps }) {
    const script = end === 'never' ? 'exec sleep 60' : end.signal ? `kill -s ${end.signal.slice(3)} $$` : `exit ${end.code}`;
    const child = require('node:child_process').spawn('/bin/sh', ['-c', script], { stdio: 'ignore' });
    child.on('exit', (code, signal) => {
      log(`child ended ${code ?? signal}`);
      this.run(steps);
    });
    this.keep(name, { ref: () => child.ref(), unref: () => child.unref(), clear: () => child.kill('SIGKILL') });
    if (!due) return;
    while (!'ZX'.includes(stateOf(`/proc/${child.pid}`))) block(0.2);
    awaitOtherThreads();
  }

  /** @param {{name: string, open?: Step[], data?: Step[]}} arg */
  socket({ name, open, data }) {
    const net = require('node:net');
    const server = net.createServer({ pauseOnConnect: true, noDelay: true });
    server.listen(0, '127.0.0.1', () => {
      // `onread` calls back straight from the poll phase, with no stream buffer in between.
      const callback = (/** @type {number} */ length) => {
        log(`${name} read ${length}`);
        this.run(data);
        return true;
      };
      const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
      const near = net.connect({ port, host: '127.0.0.1', onread: { buffer: Buffer.alloc(4096), callback } });
      /** @type {import('node:net').Socket} */
      let far;
      let endsWaiting = 2;
      const endReady = () => {
        if (--endsWaiting > 0) return;
        server.close();
        const clear = () => [near, far].forEach((end) => end.destroy());
        this.keep(name, { ref: () => near.ref(), unref: () => near.unref(), send: () => far.destroyed || far.write('x'), clear });
        this.run(open);
      };
      // Node starts to read only after the listeners of `connect`, which may throw.
      near.on('connect', () => near.read(0)).on('connect', endReady);
      server.on('connection', (accepted) => {
        far = accepted;
        endReady();
      });
    });
  }
}

function playBothSides() {
  const { functions = {}, steps } = JSON.parse(fs.readFileSync(process.argv[process.argv.length - 1], 'utf8').replace(/^\uFEFF/, ''));
  /** @type {Side} */
  const native = new Side('native', functions, (inner) => island.run(inner));
  const island = new Side('island', functions, (inner) => native.run(inner));
  native.run(steps);
}

if (process.execArgv.includes('--build-snapshot')) {
  for (const builtin of ['net', 'stream', 'child_process', 'async_hooks', 'dns', 'os']) require(`node:${builtin}`);
  require('node:v8').startupSnapshot.setDeserializeMainFunction(playBothSides);
} else if (require.main === module) {
  playBothSides();
} else {
  /** @type {Side | undefined} */
  let island;
  /**
   * @param {Functions} functions
   * @param {(steps: Step[]) => void} runNative
   */
  exports.start = (functions, runNative) => {
    island = new Side('island', functions, runNative);
  };
  exports.run = (/** @type {Step[]} */ steps) => island?.run(steps);
}
