'use strict';
// The functions that island code sees in place of native ones. Each lives, and keeps its native
// function alive, for as long as the island can reach it.

const { describe, rethrow, revive } = require('./errors.cjs');
const { internalBinding, native } = require('./internals.cjs');

const { signals } = internalBinding('constants').os;
const { isPromise } = internalBinding('types');
const { apply } = Reflect;
const { get: weakGet } = WeakMap.prototype;

/** The kinds of `Emitted`, as the core numbers them. */
const [NOTHING, SIGNAL, CODE, EXCEPTION, REJECTION] = [0, 1, 2, 3, 4];

/** @typedef {(...args: any[]) => unknown} AnyFunction */

/** The event whose listeners the core is calling. */
const emitting = { name: '' };

/** @type {Map<number, WeakRef<AnyFunction>>} */
const byIdentity = new Map();
/** @type {WeakMap<Function, number>} */
const identities = new WeakMap();
const collected = new FinalizationRegistry((/** @type {number} */ identity) => {
  if (existing(identity) === undefined && byIdentity.delete(identity)) native.forget(identity);
});

/** @param {number} identity */
function existing(identity) {
  return byIdentity.get(identity)?.deref();
}

/**
 * @param {number} identity
 * @param {AnyFunction} standIn
 */
function remember(identity, standIn) {
  byIdentity.set(identity, new WeakRef(standIn));
  identities.set(standIn, identity);
  collected.register(standIn, identity);
  return standIn;
}

/**
 * @param {Function} listener
 * @returns {number | undefined}
 */
function identityOf(listener) {
  return apply(weakGet, identities, [listener]);
}

/**
 * When island code calls a listener past the core, only the arguments tell what they are.
 * @param {number} identity
 * @param {any} first
 * @param {unknown} second
 */
function callListener(identity, first, second) {
  if (emitting.name === 'uncaughtException' || second === 'uncaughtException' || second === 'unhandledRejection') {
    return native.callListener(identity, EXCEPTION, describe(first), second === 'unhandledRejection');
  }
  if (emitting.name === 'unhandledRejection' || isPromise(second)) return native.callListener(identity, REJECTION, describe(first));
  if (typeof first === 'string' && signals[first] !== undefined) return native.callListener(identity, SIGNAL, first);
  return typeof first === 'number' ? native.callListener(identity, CODE, first) : native.callListener(identity, NOTHING);
}

/**
 * The reverse of `callListener`.
 * @param {number} kind
 * @param {any} first
 * @param {number} fromPromise
 * @returns {unknown[]}
 */
function emitArguments(kind, first, fromPromise) {
  if (kind === SIGNAL) return [first, signals[first]];
  if (kind === CODE) return [first];
  if (kind === EXCEPTION) return [revive(first), fromPromise ? 'unhandledRejection' : 'uncaughtException'];
  return kind === REJECTION ? rejectionArguments(first) : [];
}

/** @param {string} description */
function rejectionArguments(description) {
  const reason = revive(description);
  const promise = Promise.reject(reason);
  promise.catch(() => {});
  return [reason, promise];
}

/** @param {number} identity */
function listenerFor(identity) {
  return existing(identity) ?? remember(identity, function nativeListener(...args) {
    rethrow(callListener(identity, args[0], args[1]));
  });
}

module.exports = { emitArguments, emitting, existing, identityOf, listenerFor, rejectionArguments };
