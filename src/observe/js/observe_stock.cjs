'use strict';
// Starts the observer in a thread of stock Node.

const { closeSync, constants, existsSync, openSync } = require('fs');
const { internalBinding, requireInternal } = require('./internals.cjs');
const census = require('./observe_census.cjs');
const endings = require('./observe_endings.cjs');
const holders = require('./observe_holders.cjs');
const { intercept, quietly, whenLoaded, wrap } = require('./observe_intercept.cjs');
const { watchChildren, watchExitCode } = require('./observe_process.cjs');
const { record, recordWith } = require('./observe_record.cjs');
const { observeWorkers } = require('./observe_workers.cjs');
const { callSite } = require('./places.cjs');

/** What needs a debugger doubles the time of a short process. So only this many of a tree get it unasked. */
const FIRST_PROCESSES = 4;

/** @param {string} folder */
function isAmongTheFirst(folder) {
  for (let turn = 0; turn < FIRST_PROCESSES; turn++) {
    if (existsSync(`${folder}/turn-${turn}`)) continue;
    quietly(() => closeSync(openSync(`${folder}/turn-${turn}`, 'w')));
    return true;
  }
  return false;
}

/** `why` asks all threads at once, by closing the other end of a named pipe. @param {string} path */
function awaitQuestion(path) {
  // A worker would close a descriptor from `openSync` a second time as it ends.
  const file = internalBinding('fs').openFileHandle(path, constants.O_RDONLY | constants.O_NONBLOCK, 0, undefined, {});
  const { fd } = file;
  file.releaseFD();
  const pipes = internalBinding('pipe_wrap');
  const pipe = new pipes.Pipe(pipes.constants.SOCKET);
  pipe.open(fd);
  pipe.onread = () => {
    census.takeCensus(false);
    pipe.close();
  };
  pipe.readStart();
  pipe.unref();
}

/** @param {boolean} withExitCode */
function watchProcess(withExitCode) {
  require('./observe_listeners.cjs').install();
  if (withExitCode) watchExitCode((value, site) => record('exit-code', { value, site }));
  whenLoaded('internal/child_process', () => watchChildren(
    (pid, program) => record('spawn', { pid, program, site: callSite() }),
    (pid, code, signal) => record('reap', { pid, code, signal }),
  ));
}

/** What `explain` compares, beyond that. */
function watchTimeline() {
  endings.watchRaises();
  wrap(process, 'exit', (exit, self, args) => {
    try {
      return Reflect.apply(exit, self, args);
    } finally {
      if (!(/** @type {any} */ (process)._exiting)) record('exit-refused', { site: callSite() });
    }
  });
  intercept(requireInternal('stream').Duplex.prototype, 'write', ([chunk, encoding], place, stream) => {
    if (!stream._isStdio || stream.fd !== 1) return;
    record('output', { bytes: Buffer.byteLength(chunk, Buffer.isEncoding(encoding) ? encoding : undefined), site: place().site });
  });
}

/**
 * @param {import('./observe_preload.cjs').Settings} settings
 * @param {(name: string) => (line: string) => void} openTrace
 */
function start({ folder, option, purpose }, openTrace) {
  const thread = internalBinding('worker');
  const { isMainThread, isInternalThread, threadId } = thread;
  // The core has started it already, or Node was told twice to load it.
  if (isInternalThread || census.isObserved()) return;
  if (purpose === 'timeline') {
    if (!isMainThread) return;
    recordWith(openTrace('timeline'));
    watchProcess(true);
    watchTimeline();
    return;
  }
  recordWith(openTrace(isMainThread ? `${process.pid}` : `${process.pid}-${threadId}`));
  awaitQuestion(`${folder}/question`);
  holders.install();
  holders.watchServers((site) => record('listen', { site }));
  census.answerInterrupts();
  observeWorkers(option, true);
  if (!isMainThread) return holders.watchParentPort(requireInternal('worker_threads').parentPort);
  const isEarly = isAmongTheFirst(folder);
  watchProcess(isEarly);
  endings.install((isNotable) => {
    census.takeCensus(true);
    if (isEarly || isNotable) census.recordSourceMaps();
  });
  // The usual port may be taken when `why` has to interrupt a busy loop.
  if (process.debugPort === 9229) process.debugPort = 0;
}

module.exports = { start };
