'use strict';
// Starts the observer in a Node that the core has loaded. The core records listeners itself, and hears the question.

const { native } = require('./internals.cjs');
const census = require('./observe_census.cjs');
const endings = require('./observe_endings.cjs');
const holders = require('./observe_holders.cjs');
const { record, recordWith } = require('./observe_record.cjs');
const { observeWorkers } = require('./observe_workers.cjs');

function install() {
  recordWith((line) => native.traceDetail(line));
  holders.install();
  holders.watchServers((site) => record('listen', { site }));
  census.answerInterrupts();
  endings.install(() => {
    native.traceEnding();
    census.recordSourceMaps();
  });
  observeWorkers(`--require "${process.env.PROCSTATE_WHY?.replace(/["\\]/g, '\\$&')}/observer.cjs"`, false);
  if (process.debugPort === 9229) process.debugPort = 0;
}

module.exports = { install, takeCensus: (/** @type {number} */ isEnding) => census.takeCensus(isEnding === 1) };
