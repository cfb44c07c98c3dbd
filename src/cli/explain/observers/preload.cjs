'use strict';
// Stock Node loads this through NODE_OPTIONS, from a folder that also holds the observer. It starts
// the observer and removes each sign of itself.

const { readFileSync } = require('node:fs');
const { compileFunction } = require('node:vm');

/**
 * Runs a neighbouring module outside the module cache, under a name that `callSite` passes over.
 * @param {string} name
 */
function load(name) {
  const module = { exports: /** @type {any} */ ({}) };
  const source = readFileSync(`${__dirname}/${name}`, 'utf8');
  compileFunction(source, ['module', 'require'], { filename: `procstate:${name}` })(module, require);
  return module.exports;
}

delete require.cache[__filename];
/** @type {any} */ (process)._preload_modules?.shift();

// Workers inherit the preload, but have no signals and no exit status.
if (require('node:worker_threads').isMainThread) {
  const original = process.env.NODE_OPTIONS?.match(/^--require "(?:[^"\\]|\\.)*"(?: (.*))?$/s)?.[1];
  if (original === undefined) delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = original;
  load('stock_node.cjs').observe(load('observe_process.cjs'), `${__dirname}/node.jsonl`);
}
