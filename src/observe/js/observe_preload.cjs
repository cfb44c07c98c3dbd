'use strict';
// Loads the observer into stock Node, and removes each sign of that. The command joins this file and the
// texts of the others into one script. Any Node may run it, so this file keeps to the syntax of old ones.

const fs = require('fs');
const vm = require('vm');

const OLDEST_NODE = 20;

/**
 * @typedef {object} Settings
 * @property {string} folder Where the traces go.
 * @property {string} option The words in NODE_OPTIONS that load this script.
 * @property {boolean} isInherited Whether those must stay there, for children.
 * @property {'cause' | 'timeline'} purpose
 */

/**
 * Runs the modules outside Node's cache, under names that no site is taken from.
 * @param {Record<string, string>} sources
 * @param {string} entry
 */
function load(sources, entry) {
  /** @type {Record<string, { exports: any }>} */
  const loaded = {};
  /** @type {(id: string) => any} */
  function requireOwn(id) {
    if (!id.startsWith('./')) return require(id);
    const name = id === './internals.cjs' ? 'observe_internals.cjs' : id.slice(2);
    if (!loaded[name]) {
      const run = vm.compileFunction(sources[name], ['module', 'require', 'process'], { filename: `procstate:${name}` });
      run(loaded[name] = { exports: {} }, requireOwn, process);
    }
    return loaded[name].exports;
  }
  return requireOwn(entry);
}

/** @param {Settings} settings */
function hide({ option, isInherited }) {
  delete require.cache[__filename];
  const preloads = /** @type {any} */ (process)._preload_modules || [];
  // Node is going through that very array.
  Object.defineProperty(process, '_preload_modules', { value: preloads.filter((/** @type {string} */ file) => file !== __filename) });
  const options = process.env.NODE_OPTIONS;
  if (isInherited || options === undefined || !options.startsWith(option)) return;
  if (options === option) delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = options.slice(option.length + 1);
}

/**
 * @param {Record<string, string>} sources
 * @param {Settings} settings
 */
function preload(sources, settings) {
  const { writeSync } = fs;
  const { uptime } = process;
  /** @param {string} name */
  function openTrace(name) {
    const descriptor = fs.openSync(`${settings.folder}/${name}.jsonl`, 'w');
    writeSync(descriptor, `{"format":"procstate-trace","version":1,"pid":${process.pid},"program":"node"}\n`);
    return (/** @type {string} */ line) => { writeSync(descriptor, `{"t":${(uptime() * 1e6).toFixed()},${line.slice(1)}\n`); };
  }
  hide(settings);
  let reason = `Node ${process.versions.node} is older than ${OLDEST_NODE}`;
  try {
    if (parseInt(process.versions.node) >= OLDEST_NODE) return load(sources, './observe_stock.cjs').start(settings, openTrace);
  } catch (error) {
    reason = `Node ${process.versions.node} refused the observer (${/** @type {Error} */ (error).message})`;
  }
  try {
    if (require('worker_threads').isMainThread) openTrace(`${process.pid}`)(JSON.stringify({ type: 'unobserved', reason }));
  // eslint-disable-next-line no-unused-vars
  } catch (_) {
    // The program must run all the same.
  }
}

module.exports = { preload, visit: (/** @type {Record<string, string>} */ sources) => load(sources, './observe_visit.cjs').start() };
