'use strict';
// Takes a census of a process that was started without the observer, for a debugger. It leaves nothing behind.

const { clearImmediate, setImmediate } = require('timers');
const { internalBinding } = require('./internals.cjs');
const { openDoor, takeCensus } = require('./observe_census.cjs');
const { adoptExisting } = require('./observe_holders.cjs');
const { record, recordWith } = require('./observe_record.cjs');
const { withLocations } = require('./observe_scripts.cjs');
const { currentStack } = require('./places.cjs');

/** A loop that makes no turn in this many milliseconds is stuck. */
const PATIENCE = 1000;

/** @param {(callback: unknown) => string | undefined} locate */
function recordListeners(locate) {
  let id = 0;
  for (const event of process.eventNames()) {
    if (typeof event !== 'string') continue;
    process.listeners(/** @type {NodeJS.Signals} */ (event)).forEach((listener, position) => {
      const site = locate(listener);
      if (event in internalBinding('constants').os.signals) record('add', { event, id: ++id, side: 'island', position, once: false, function: listener.name, site });
      else record('other-listener', { name: event, site });
    });
  }
}

function start() {
  let [trace, hasTurned] = ['', false];
  const began = process.hrtime.bigint();
  recordWith((line) => { trace += `{"t":0,${line.slice(1)}\n`; });
  const probe = setImmediate(() => { hasTurned = true; });
  openDoor(() => {
    if (!hasTurned && process.hrtime.bigint() - began < PATIENCE * 1e6) return undefined;
    openDoor(undefined);
    clearImmediate(probe);
    const stack = hasTurned ? undefined : currentStack();
    withLocations((locate) => {
      recordListeners(locate);
      adoptExisting(locate);
    });
    takeCensus(false, stack);
    return trace;
  });
}

module.exports = { start };
