'use strict';
// Records what holds the loop, when `why` asks or when the process may be about to end.

const { internalBinding } = require('./internals.cjs');
const holders = require('./observe_holders.cjs');
const { quietly } = require('./observe_intercept.cjs');
const { record } = require('./observe_record.cjs');
const { mapNewSites } = require('./observe_scripts.cjs');
const { currentStack } = require('./places.cjs');

const util = internalBinding('util');
/** A debugger reaches the observer through this property of a function that programs have no use for. */
const [DOOR, KEY] = [/** @type {any} */ (process)._linkedBinding, Symbol.for('procstate.answer')];
/** An endless chain of promise jobs is often caught between two of them. */
const TRIES_FOR_A_STACK = 20;

/** The promise that each async listener last returned, by its id. @type {Record<string, unknown>} */
const returned = Object.create(null);
let hasAnswered = false;

/** @param {unknown} value */
function isPending(value) {
  return util.getPromiseDetails(value)?.[0] === util.constants.kPending;
}

/** @type {(id: number, result: unknown) => void} */
function noteReturn(id, result) {
  if (isPending(result)) returned[id] = result;
}

/** @param {boolean} [isAnswer] */
function recordSourceMaps(isAnswer = false) {
  quietly(() => {
    const sites = mapNewSites(isAnswer);
    if (Object.keys(sites).length > 0) record('source-map', { sites });
  });
}

/**
 * @param {boolean} ending Only clean-up is listed.
 * @param {ReturnType<typeof currentStack>} [stack] If the thread does not get back to its loop.
 */
function takeCensus(ending, stack) {
  hasAnswered ||= !ending;
  quietly(() => {
    const unfinished = [];
    for (const id in returned) if (isPending(returned[id])) unfinished.push(Number(id));
    const listed = { holders: holders.listHolders(ending), clients: holders.listClients(), closed: holders.cleanUp.closedAt };
    // `why` may stop reading at the answer.
    if (!ending) recordSourceMaps(true);
    record('census', { side: 'island', ending, ...listed, unfinished, stack });
  });
}

/** @param {(() => unknown) | undefined} answer What a debugger calls until it gives something. */
function openDoor(answer) {
  if (answer) Object.defineProperty(DOOR, KEY, { value: answer, configurable: true });
  else delete DOOR[KEY];
}

/** A debugger's call runs on top of whatever the thread is busy with, and so sees its stack. */
function answerInterrupts() {
  let tries = 0;
  openDoor(() => {
    const stack = currentStack();
    if (!hasAnswered && (stack.length > 0 || ++tries === TRIES_FOR_A_STACK)) takeCensus(false, stack);
    return hasAnswered ? '' : undefined;
  });
}

module.exports = { answerInterrupts, isObserved: () => KEY in DOOR, noteReturn, openDoor, recordSourceMaps, takeCensus };
