'use strict';
// Lists the island's things that hold the loop, each with the place where it was made. This file
// does without `Map`, `map` and `filter`, since a program may have replaced them.

const { internalBinding, requireInternal } = require('./internals.cjs');
const { placeBelow, programLine } = require('./places.cjs');

const { apply } = Reflect;
const asyncHooks = requireInternal('internal/async_hooks');
const { immediateQueue, timerListMap } = requireInternal('internal/timers');
const activeRequests = /** @type {any} */ (process)._getActiveRequests;
const { owner_symbol: OWNER } = asyncHooks.symbols;

/** How many different details a group of alike things keeps, and how long each may be. */
const [DETAILS, DETAIL_LENGTH] = [3, 200];

/** @typedef {import('./places.cjs').Place & { type: string, isLate: boolean, path?: string }} Origin */
/** @typedef {{ kind: string, detail?: string, origin?: Origin, isLate?: boolean }} Thing */
/** @typedef {{ kind: string, count: number, details: string[], site?: string, via?: string }} Holder */

/** @type {WeakMap<object, Origin>} */
const origins = new WeakMap();
/** Node's own list gives the owners of handles, and leaves workers out. @type {WeakRef<any>[]} */
let handles = [];
let pruneAt = 1024;

/** What is made while this is set counts as clean-up. */
const cleanUp = { hasBegun: false };

/** @param {any} address */
function addressOf({ address, port, family }) {
  if (address === undefined) return undefined;
  return family === 'IPv6' ? `[${address}]:${port}` : `${address}:${port}`;
}

/** @type {(handle: any, end: 'getsockname' | 'getpeername') => string | undefined} */
function endOf(handle, end) {
  const address = {};
  handle[end]?.(address);
  return addressOf(address);
}

/** @type {(handle: any, owner: any) => Thing | undefined} */
function server(handle, owner) {
  return handle.onconnection && { kind: 'server', detail: endOf(handle, 'getsockname') ?? owner?._pipeName };
}

/**
 * A stream holds the loop only while it reads. One that writes or connects has a request for that.
 * @type {(handle: any, owner: any) => Thing | undefined}
 */
function stream(handle, owner) {
  if (!(owner ? owner._handle : handle)?.reading) return undefined;
  if (handle.fd === 0) return { kind: 'stdin' };
  const detail = endOf(handle, 'getpeername');
  if (!owner?.server) return { kind: detail ? 'socket' : 'pipe', detail };
  // A server that has lost its handle is closing, and waits for its connections.
  return { kind: 'connection', detail, origin: origins.get(owner.server), isLate: owner.server._handle === null };
}

/** @type {(handle: any) => Thing | undefined} */
function watcher(handle) {
  const detail = origins.get(handle)?.path;
  return detail === undefined ? undefined : { kind: 'watcher', detail };
}

/** What a referenced handle is, if it is active. @type {Record<string, (handle: any, owner: any) => Thing | undefined>} */
const HANDLES = Object.setPrototypeOf({
  TCPSERVERWRAP: server,
  PIPESERVERWRAP: server,
  TCPWRAP: stream,
  PIPEWRAP: stream,
  TTYWRAP: stream,
  /** @type {typeof server} */
  UDPWRAP(handle, owner) {
    const isReceiving = owner?.[requireInternal('internal/dgram').kStateSymbol]?.receiving;
    return isReceiving ? { kind: 'udp-socket', detail: endOf(handle, 'getsockname') } : undefined;
  },
  /** @type {typeof server} */
  PROCESSWRAP: ({ pid }, owner) => pid && { kind: 'child', detail: `${owner?.spawnargs.join(' ')} as process ${pid}` },
  FSEVENTWRAP: watcher,
  STATWATCHER: watcher,
  MESSAGEPORT: () => ({ kind: 'port' }),
  /** @type {typeof server} */
  WORKER: ({ onexit, threadId }) => onexit && { kind: 'worker', detail: `thread ${threadId}` },
}, null);

/** @type {Record<string, string>} */
const REQUESTS = Object.setPrototypeOf({
  FSREQCALLBACK: 'a file operation',
  FSREQPROMISE: 'a file operation',
  FILEHANDLECLOSEREQ: 'a file operation',
  GETADDRINFOREQWRAP: 'a name look-up',
  GETNAMEINFOREQWRAP: 'a name look-up',
  TCPCONNECTWRAP: 'a connection',
  PIPECONNECTWRAP: 'a connection',
  WRITEWRAP: 'a write',
  SHUTDOWNWRAP: 'the end of a stream',
}, null);

/** @param {object} handle */
function keep(handle) {
  if (handles.length >= pruneAt) {
    const all = handles;
    handles = [];
    for (const each of all) if (each.deref()) handles.push(each);
    pruneAt = 2 * handles.length + 1024;
  }
  handles.push(new WeakRef(handle));
}

/** @type {(id: number, type: string, trigger: number, resource: object) => void} */
function onInit(_id, type, _trigger, resource) {
  if (type === 'PROMISE' || type === 'Microtask') return;
  try {
    const { site, via, isNative } = placeBelow(onInit);
    // Node makes many things a tick or a look-up after the call that asked for them.
    const cause = programLine({ site, via }) ? undefined : origins.get(asyncHooks.executionAsyncResource());
    const inherited = site === undefined ? cause?.via : programLine(cause);
    origins.set(resource, { type, site: site ?? cause?.site, via: via ?? inherited, isNative, isLate: cleanUp.hasBegun });
    if (type in HANDLES) keep(resource);
  } catch {
    // The stack is full, or the program has broken a built-in. A throw from here would end the process.
  }
}

/** @returns {Generator<Thing>} */
function* timers() {
  for (const list of Object.values(timerListMap)) {
    for (let timer = list._idlePrev; timer !== list; timer = timer._idlePrev) {
      const origin = origins.get(timer);
      if (timer.hasRef() && !origin?.isNative) yield { kind: timer._repeat ? 'interval' : 'timer', detail: `${timer._idleTimeout} ms`, origin };
    }
  }
  for (let immediate = immediateQueue.head; immediate !== null; immediate = immediate._idleNext) {
    if (immediate.hasRef()) yield { kind: 'immediate', origin: origins.get(immediate) };
  }
}

/** @returns {Generator<Thing>} */
function* openHandles() {
  /** A child's pipes and a worker's ports go without saying. @type {Set<string | undefined>} */
  const parents = new Set();
  const things = [];
  for (const each of handles) {
    const handle = each.deref();
    const origin = handle?.hasRef() && origins.get(handle);
    const thing = origin && HANDLES[origin.type](handle, ownerOf(handle));
    if (thing) things.push({ ...thing, origin: thing.origin ?? origin });
    if (thing?.kind === 'child' || thing?.kind === 'worker') parents.add(origin.site);
  }
  for (const thing of things) if (!((thing.kind === 'pipe' || thing.kind === 'port') && parents.has(thing.origin.site))) yield thing;
}

/** The outermost object, as TLS wraps a socket's handle in another. @param {any} handle */
function ownerOf(handle) {
  const owner = handle[OWNER];
  return owner?.[OWNER] ?? owner;
}

/** @returns {Generator<Thing>} */
function* requests() {
  for (const request of activeRequests()) {
    const origin = origins.get(request);
    yield { kind: 'request', detail: origin && REQUESTS[origin.type], origin };
  }
}

/**
 * @param {boolean} onlyLate
 * @returns {Holder[]} Alike things from one place are one entry.
 */
function listHolders(onlyLate) {
  /** @type {Record<string, Holder>} */
  const groups = Object.create(null);
  for (const { kind, detail, origin, isLate } of [...openHandles(), ...requests(), ...timers()]) {
    if (onlyLate && !isLate && !origin?.isLate) continue;
    const key = `${kind} ${origin?.site} ${origin?.via}`;
    const group = groups[key] ??= { kind, count: 0, details: [], site: origin?.site, via: origin?.via };
    group.count++;
    const shown = group.details.length < DETAILS && detail?.slice(0, DETAIL_LENGTH);
    if (shown && !group.details.includes(shown)) group.details.push(shown);
  }
  return Object.values(groups);
}

/**
 * Adds to what is known of a handle when it is started.
 * @param {any} prototype
 * @param {string} method
 * @param {(origin: Origin, handle: any, argument: unknown) => void} note
 */
function noteStart(prototype, method, note) {
  prototype[method] = new Proxy(prototype[method], {
    apply(start, handle, args) {
      const origin = origins.get(handle);
      if (origin) note(origin, handle, args[0]);
      return apply(start, handle, args);
    },
  });
}

/** `createHook` would also turn on the hooks for promises, which a program can see. */
function install() {
  const [hooks, counts] = asyncHooks.getHookArrays();
  hooks.push({ [asyncHooks.symbols.init_symbol]: onInit });
  counts[asyncHooks.constants.kInit]++;
  for (const { prototype } of [internalBinding('tcp_wrap').TCP, internalBinding('pipe_wrap').Pipe]) {
    // A connection has the place of its server, which outlives the handle that it listens with.
    noteStart(prototype, 'listen', (origin, handle) => handle[OWNER] && origins.set(handle[OWNER], origin));
  }
  for (const { prototype } of [internalBinding('fs_event_wrap').FSEvent, internalBinding('fs').StatWatcher]) {
    noteStart(prototype, 'start', (origin, _handle, path) => { origin.path = String(path); });
  }
}

module.exports = { cleanUp, install, listHolders };
