'use strict';
// Lists the things that hold Node's loop, each with the place where it was made. This file
// does without `Map`, `map` and `filter`, since a program may have replaced them.

const { internalBinding, requireInternal } = require('./internals.cjs');
const { intercept, whenLoaded } = require('./observe_intercept.cjs');
const { placeBelow, programLine } = require('./places.cjs');

const { now } = Date;
const asyncHooks = requireInternal('internal/async_hooks');
const { immediateQueue, timerListMap, TIMEOUT_MAX } = requireInternal('internal/timers');
const { _getActiveHandles: activeHandles, _getActiveRequests: activeRequests } = /** @type {any} */ (process);
const { owner_symbol: OWNER } = asyncHooks.symbols;

/** How many different details a group of alike things keeps, and how long each may be. */
const [DETAILS, DETAIL_LENGTH] = [3, 200];
/** The most clients that are listed, and the most ids that a group keeps. */
const LISTED = 1000;
/** A stack costs microseconds, and a busy server makes many ticks and writes. So those get only this many a second. */
const STACKS_FOR_BRIEF_THINGS = 1000;

/** @typedef {import('./places.cjs').Place & { type: string, isLate?: boolean, path?: string }} Origin */
/** @typedef {{ kind: string, detail?: string, origin?: Origin, isLate?: boolean, id?: number }} Thing `id` is a child's pid, a worker's thread or a pipe's descriptor. */
/** @typedef {{ kind: string, count: number, details: string[], ids: number[], site?: string, via?: string }} Holder */

/** @type {WeakMap<object, Origin>} */
const origins = new WeakMap();
/** Node's own list gives the owners of handles, and leaves workers out. @type {WeakRef<any>[]} */
let handles = [];
let pruneAt = 1024;

let [stacksLeft, refilledAt] = [0, 0];
/** @type {Origin | undefined} */
let channelOrigin;

/** What is made once it has begun counts as clean-up. `closedAt` is where a server was closed since. @type {{ hasBegun: boolean, closedAt?: string }} */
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
  return handle.onconnection && { kind: 'server', detail: endOf(handle, 'getsockname') ?? owner?._pipeName, origin: origins.get(owner) };
}

/**
 * A stream holds the loop only while it reads. One that writes or connects has a request for that.
 * @type {(handle: any, owner: any) => Thing | undefined}
 */
function stream(handle, owner) {
  if (!(owner ? owner._handle : handle)?.reading) return undefined;
  if (handle.fd === 0) return { kind: 'stdin' };
  const detail = endOf(handle, 'getpeername');
  if (!owner?.server) return detail ? { kind: 'socket', detail } : { kind: 'pipe', id: handle.fd };
  // A server that has lost its handle is closing, and waits for its connections.
  return { kind: 'connection', detail, origin: origins.get(owner.server), isLate: owner.server._handle === null };
}

/** @type {(handle: any) => Thing | undefined} */
function watcher(handle) {
  const detail = origins.get(handle)?.path;
  return detail === undefined ? undefined : { kind: 'watcher', detail };
}

/** @param {import('child_process').ChildProcess | undefined} child */
function commandOf(child) {
  return child?.spawnargs.join(' ').replace(/^\S*\//, '').replaceAll(` ${process.cwd()}/`, ' ').slice(0, DETAIL_LENGTH / 2);
}

/** What a referenced handle is, if it is active. @type {Record<string, (handle: any, owner: any) => Thing | undefined>} */
const HANDLES = Object.setPrototypeOf({
  TCPSERVERWRAP: server,
  PIPESERVERWRAP: server,
  /** A cluster's worker has only a stand-in for its server's handle. @type {typeof server} */
  SERVER: (listening) => (listening._handle && !listening._handle.hasRef ? server(listening._handle, listening) : undefined),
  TCPWRAP: stream,
  PIPEWRAP: stream,
  TTYWRAP: stream,
  /** @type {typeof server} */
  UDPWRAP(handle, owner) {
    const isReceiving = owner?.[requireInternal('internal/dgram').kStateSymbol]?.receiving;
    return isReceiving ? { kind: 'udp-socket', detail: endOf(handle, 'getsockname') } : undefined;
  },
  /** @type {typeof server} */
  PROCESSWRAP: ({ pid }, owner) => pid && { kind: 'child', id: pid, detail: `${commandOf(owner)} as process ${pid}` },
  FSEVENTWRAP: watcher,
  STATWATCHER: watcher,
  MESSAGEPORT: () => ({ kind: 'port' }),
  /** @type {typeof server} */
  WORKER: ({ onexit, threadId }) => onexit && { kind: 'worker', id: threadId, detail: `thread ${threadId}` },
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

function canAffordStack() {
  if (stacksLeft === 0 && Math.abs(now() - refilledAt) >= 1000) [stacksLeft, refilledAt] = [STACKS_FOR_BRIEF_THINGS, now()];
  return stacksLeft > 0 && stacksLeft-- > 0;
}

/** @type {(id: number, type: string, trigger: number, resource: any) => void} */
function onInit(_id, type, _trigger, resource) {
  if (type === 'PROMISE' || type === 'Microtask') return;
  try {
    const mayLast = type in HANDLES || (type === 'Timeout' && resource.hasRef());
    if (!mayLast && !cleanUp.hasBegun && !canAffordStack()) return;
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

/** @returns {Generator<any>} */
function* referencedTimers() {
  for (const list of Object.values(timerListMap)) {
    for (let timer = list._idlePrev; timer !== list; timer = timer._idlePrev) if (timer.hasRef()) yield timer;
  }
}

/** @returns {Generator<Thing>} */
function* timers() {
  for (const timer of referencedTimers()) {
    const origin = origins.get(timer);
    // That is how the stand-in for a server's handle holds the loop.
    const isStandIn = timer._idleTimeout === TIMEOUT_MAX && origin?.site === undefined;
    if (!isStandIn && !origin?.isNative) yield { kind: timer._repeat ? 'interval' : 'timer', detail: `${timer._idleTimeout} ms`, origin };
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
    const origin = handle && (handle.hasRef ? handle.hasRef() : !handle._unref) && origins.get(handle);
    const thing = origin && HANDLES[origin.type](handle, ownerOf(handle));
    if (thing) things.push({ ...thing, origin: thing.origin ?? origin });
    if (thing?.kind === 'child' || thing?.kind === 'worker') parents.add(origin.site);
  }
  for (const thing of things) if (!((thing.kind === 'pipe' || thing.kind === 'port') && parents.has(thing.origin.site))) yield thing;
}

/** The channel to a parent, which is older than this observer. @returns {Generator<Thing>} */
function* channel() {
  const handle = process.connected && /** @type {any} */ (process)[requireInternal('internal/child_process').kChannelHandle];
  if (handle && handle.hasRef()) yield { kind: 'channel', origin: channelOrigin };
}

/** A listener for its messages makes the channel hold the loop. @param {import('./places.cjs').Place} place */
function noteChannelListener(place) {
  if (programLine(place) !== undefined || channelOrigin === undefined) channelOrigin = { ...place, type: 'channel' };
}

/** The same holds for a worker's port to its parent. @param {import('worker_threads').MessagePort} port */
function watchParentPort(port) {
  keep(port);
  intercept(port, 'ref', (_args, place) => origins.set(port, { ...place(), type: 'MESSAGEPORT' }));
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
  for (const { kind, detail, origin, isLate, id } of [...openHandles(), ...requests(), ...timers(), ...channel()]) {
    if (onlyLate && !isLate && !origin?.isLate) continue;
    const key = `${kind} ${origin?.site} ${origin?.via}`;
    const group = groups[key] ??= { kind, count: 0, details: [], ids: [], site: origin?.site, via: origin?.via };
    group.count++;
    if (id !== undefined && group.ids.length < LISTED) group.ids.push(id);
    const shown = group.details.length < DETAILS && detail?.slice(0, DETAIL_LENGTH);
    if (shown && !group.details.includes(shown)) group.details.push(shown);
  }
  return Object.values(groups);
}

/** @param {any} socket One that a server has accepted. */
function stateOf({ _httpMessage: response, parser, bytesRead }) {
  // A router may have rewritten `url`.
  if (response?.req) return { state: 'request', method: String(response.req.method), path: String(response.req.originalUrl ?? response.req.url).slice(0, DETAIL_LENGTH) };
  if (!parser) return { state: 'open' };
  return { state: bytesRead > 0 && parser.duration?.() > 0 ? 'partial-request' : 'idle' };
}

/** The connections that a closing server waits for, and those of any server with a request in progress. */
function listClients() {
  const clients = [];
  for (const each of handles) {
    const handle = each.deref();
    const socket = handle?.hasRef?.() && ownerOf(handle);
    if (!socket?.server || socket.destroyed || clients.length === LISTED) continue;
    const client = { ...stateOf(socket), peer: endOf(handle, 'getpeername'), closing: socket.server._handle === null, site: origins.get(socket.server)?.site };
    if (client.closing || client.state === 'request') clients.push(client);
  }
  return clients;
}

/**
 * For a process that was not watched from its start. A thing gets the place of its callback.
 * @param {(callback: unknown) => string | undefined} locate
 */
function adoptExisting(locate) {
  const types = Object.keys(asyncHooks.asyncWrap.Providers);
  channelOrigin = { type: 'channel', site: process.listeners('message').map(locate).find(Boolean) };
  for (const timer of referencedTimers()) origins.set(timer, { type: 'Timeout', site: locate(timer._onTimeout) });
  for (const owner of activeHandles()) {
    const handle = owner._handle?._parent ?? owner._handle ?? owner;
    const provider = handle.getProviderType?.();
    const type = types.find((name) => asyncHooks.asyncWrap.Providers[name] === provider) ?? '';
    if (!(type in HANDLES)) continue;
    const { request, connection, data, message, change, close, exit } = owner._events ?? {};
    const origin = { type, path: '', site: [request, connection, data, message, change, close, exit].flat().map(locate).find(Boolean) };
    origins.set(handle, origin).set(owner, origin);
    keep(handle);
  }
}

/** @param {(site: string | undefined) => void} onListen */
function watchServers(onListen) {
  whenLoaded('net', ({ Server }) => {
    // A connection has the place of its server, which outlives the handle that it listens with.
    intercept(Server.prototype, 'listen', (_args, place, listening) => {
      if (!origins.has(listening)) keep(listening);
      const origin = { ...place(), type: 'SERVER', isLate: cleanUp.hasBegun };
      origins.set(listening, origin);
      onListen(origin.site);
    });
    intercept(Server.prototype, 'close', (_args, place) => {
      if (cleanUp.hasBegun) cleanUp.closedAt ??= programLine(place()) ?? place().site;
    });
  });
}

/** `createHook` would also turn on the hooks for promises, which a program can see. */
function install() {
  const [hooks, counts] = asyncHooks.getHookArrays();
  hooks.push({ [asyncHooks.symbols.init_symbol]: onInit });
  counts[asyncHooks.constants.kInit]++;
  for (const { prototype } of [internalBinding('fs_event_wrap').FSEvent, internalBinding('fs').StatWatcher]) {
    intercept(prototype, 'start', ([path], _place, handle) => Object.assign(origins.get(handle) ?? {}, { path: String(path) }));
  }
}

module.exports = { adoptExisting, cleanUp, install, listClients, listHolders, noteChannelListener, watchParentPort, watchServers };
