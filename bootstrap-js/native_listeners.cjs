'use strict';
// The functions that island code sees in place of native listeners.
//
// A native listener is let go as soon as its last registration ends, because dropping it may be what
// lets the process end. The exception is one that island code removed and may put back, which is
// kept until the function that stands for it is collected.

const { describe, rethrow, revive } = require('./errors.cjs');
const { internalBinding, native } = require('./internals.cjs');

const { signals } = internalBinding('constants').os;
const types = internalBinding('types');
const { apply } = Reflect;
const { pop } = Array.prototype;
const { get: weakGet } = WeakMap.prototype;

/** The kinds of `Emitted`, as the core numbers them. */
const [NOTHING, SIGNAL, CODE, EXCEPTION, REJECTION] = [0, 1, 2, 3, 4];

/** @typedef {(...args: any[]) => unknown} AnyFunction */

/** The event that is being emitted, and how many emits and edits are in progress. */
const emitting = { name: '', depth: 0 };

/** @typedef {{ identity: number, registrations: number, strong?: AnyFunction, weak?: WeakRef<AnyFunction> }} Loan */

/** @type {Map<number, Loan>} */
const byIdentity = new Map();
/** @type {WeakMap<Function, Loan>} */
const byFunction = new WeakMap();
/** Those whose last registration may have ended. An emit in progress may still call them. @type {Loan[]} */
const unused = [];
const collected = new FinalizationRegistry(release);

/** @param {Loan} loan */
function release(loan) {
  if (loan.registrations > 0 || byIdentity.get(loan.identity) !== loan) return;
  byIdentity.delete(loan.identity);
  native.forget(loan.identity);
}

function releaseUnused() {
  while (unused.length > 0 && emitting.depth === 0) release(apply(pop, unused, []));
}

/** @param {number} identity */
function existing(identity) {
  const loan = byIdentity.get(identity);
  return loan?.strong ?? loan?.weak?.deref();
}

/**
 * Counts a registration of any function, and returns the loan if it stands for a native one.
 * @param {Function} listener
 */
function registered(listener) {
  /** @type {Loan | undefined} */
  const loan = apply(weakGet, byFunction, [listener]);
  if (loan === undefined || byIdentity.get(loan.identity) !== loan) return undefined;
  loan.registrations++;
  loan.strong = /** @type {AnyFunction} */ (listener);
  return loan;
}

/**
 * @param {Loan} loan
 * @param {boolean} mayComeBack Whether island code may have kept the function.
 */
function unregistered(loan, mayComeBack) {
  if (--loan.registrations > 0) return;
  const standIn = /** @type {AnyFunction} */ (loan.strong);
  loan.strong = mayComeBack ? undefined : standIn;
  if (!mayComeBack) {
    unused[unused.length] = loan;
  } else if (loan.weak === undefined) {
    loan.weak = new WeakRef(standIn);
    collected.register(standIn, loan);
  }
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
  if (emitting.name === 'unhandledRejection' || types.isPromise(second)) return native.callListener(identity, REJECTION, describe(first));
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
  const known = existing(identity);
  if (known) return known;
  /** @type {Loan} */
  const loan = { identity, registrations: 0, strong: nativeListener, weak: undefined };
  /** @param {unknown[]} args */
  function nativeListener(...args) {
    if (byIdentity.get(identity) === loan) rethrow(callListener(identity, args[0], args[1]));
  }
  byIdentity.set(identity, loan);
  byFunction.set(nativeListener, loan);
  // In case a hook refuses the registration.
  unused[unused.length] = loan;
  return nativeListener;
}

module.exports = { emitArguments, emitting, existing, listenerFor, registered, rejectionArguments, releaseUnused, unregistered };
