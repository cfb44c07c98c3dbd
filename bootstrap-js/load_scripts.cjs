'use strict';
// The host's files travel inside the binary, so they get a `require` of their own. They get `process`
// too, as the global is a slow accessor that a program may replace.

/** @typedef {(module: { exports: unknown }, require: (id: string) => unknown, process: NodeJS.Process) => void} Script */

/**
 * Loads the host. This file's own `require` is Node's internal one, which reaches every built-in.
 * @param {(file: string, code?: Uint8Array) => Script} compile
 * @param {unknown} native The core's functions. A worker has none, and gets no host.
 * @param {ArrayBuffer} [modules] Those that a built binary carries.
 */
module.exports = function loadHost(compile, native, modules) {
  /** @type {Map<string, { exports: unknown }>} */
  const loaded = new Map([['procstate:native', { exports: native }]]);
  /** @type {((file: string) => Uint8Array | undefined) | undefined} A built binary has V8's code for the files. */
  let codeOf;

  /** @param {string} id */
  function load(id) {
    let script = loaded.get(id);
    if (script === undefined) {
      if (!id.startsWith('./')) return require(id);
      const run = compile(id.slice(2), codeOf?.(id.slice(2)));
      loaded.set(id, script = { exports: {} });
      run(script, load, process);
    }
    return script.exports;
  }

  if (modules) load('./stored_program.cjs').install(modules, (/** @type {typeof codeOf} */ offered) => (codeOf = offered));
  return native && load('./scr_node_island_host.cjs');
};
