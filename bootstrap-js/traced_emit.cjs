'use strict';
// Records an emit in the core's trace, with each listener that it calls.

const { messageOf } = require('./errors.cjs');
const { native } = require('./internals.cjs');
const { spyOn } = require('./observe_spies.cjs');
const { siteOfError } = require('./places.cjs');

/**
 * Returns the function that takes the spies out.
 * @param {import('./listener_lists.cjs').List} list
 * @param {ArrayLike<unknown>} args The event's name, and what its listeners get.
 */
function plantSpies(list, { 1: first, 2: second }) {
  if (list.name === 'uncaughtException') native.traceUncaught(second === 'unhandledRejection', messageOf(first), siteOfError(first));
  native.traceEmit(list.key, typeof first === 'number' ? first : undefined);
  return spyOn(list.name, list.entries, (entry) => {
    if (entry.spent) return;
    if (entry.once) list.expire(entry);
    native.traceCall(list.key, entry.id);
  });
}

module.exports = { plantSpies };
