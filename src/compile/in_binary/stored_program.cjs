'use strict';
// The first script of a built binary's Node. It runs on each thread, before any of the program.

const { StoredModules } = require('./stored_table.cjs');

/**
 * @param {ArrayBuffer} carried
 * @param {(codeOf: (script: string) => Uint8Array | undefined) => void} [offerScripts] For procstate's own scripts.
 */
function install(carried, offerScripts) {
  const modules = new StoredModules(carried);
  const { table, mainFile, binary } = modules;
  offerScripts?.((script) => modules.codeOf(table.scripts[script]));
  /** @param {string} path */
  const needsBinary = (path) => path === mainFile || modules.isOwn(path) || (table.usesTsx && /\.([cm]?ts|[jt]sx)$/.test(path));
  require('./stored_spawns.cjs').install(binary, needsBinary);
  // Node 22 has hooks from 22.15 on. Before that, it finds what files there are.
  if (!table.isEmpty && 'registerHooks' in require('module')) require('./stored_loading.cjs').install(modules);
}

module.exports = { install };
