'use strict';
// The imports of a compiled program. Node resolves and loads them, as if from the importing file.
// A request is JSON: `import` or `require`, that file's path from the base folder, and the specifier.

const Module = require('module');
const { join } = require('path');
const { pathToFileURL } = require('url');
const { internalBinding, requireInternal } = require('./internals.cjs');
const { base, evaluate } = require('./island.cjs');

const { parse, stringify } = JSON;

/** @type {Map<string, Record<string, unknown>>} By request. */
const namespaces = new Map();
let modulesMade = 0;

/**
 * Runs an ES module at once. Only such a module's imports are resolved and linked as `import` does it.
 * @param {string} importer
 * @param {string} source
 */
function runModule(importer, source) {
  const loader = requireInternal('internal/modules/esm/loader').getOrInitializeCascadedLoader();
  const { compileSourceTextModule, requestTypes } = requireInternal('internal/modules/esm/utils');
  const { ModuleJobSync } = requireInternal('internal/modules/esm/module_job');
  const kEvaluationPhase = internalBinding('module_wrap').kEvaluationPhase;
  // Node keeps modules by their URLs.
  const url = `${pathToFileURL(join(base(), importer))}?import=${++modulesMade}`;
  const phase = kEvaluationPhase === undefined ? [] : [kEvaluationPhase];
  // `require` of an ES module does the same, but an option can turn that off.
  const job = new ModuleJobSync(loader, url, {}, compileSourceTextModule(url, source, loader), ...phase, false, false, requestTypes?.kImportInRequiredESM);
  return job.runSync().namespace;
}

/**
 * @param {string} request
 * @param {boolean} mayWait
 * @returns {boolean} False if the module awaits at its top level, and so needs `importLater` first.
 */
function load(request, mayWait) {
  const [how, importer, specifier] = parse(request);
  if (how === 'require') {
    namespaces.set(request, { default: Module.createRequire(join(base(), importer))(specifier) });
  } else if (!namespaces.has(request)) {
    try {
      namespaces.set(request, runModule(importer, `export * as all from ${stringify(specifier)}`).all);
    } catch (error) {
      if (/** @type {any} */ (error)?.code !== 'ERR_REQUIRE_ASYNC_MODULE') throw error;
      if (mayWait) return false;
      const cure = `Write \`await import(${stringify(specifier)})\`, or give ${importer} a top-level await of its own.`;
      throw new Error(`${specifier} awaits at its top level, and the program cannot wait here. ${cure}`, { cause: error });
    }
  }
  return true;
}

/** @param {string} request */
function importLater(request) {
  const [, importer, specifier] = parse(request);
  const loading = evaluate('module.exports = (specifier) => import(specifier)', importer)(specifier);
  loading.then((/** @type {Record<string, unknown>} */ all) => namespaces.set(request, all), () => {});
  return loading;
}

/** @type {(request: string, name: string) => unknown} */
function exportOf(request, name) {
  const all = namespaces.get(request) ?? {};
  if (name === '*') return all;
  if (name in all) return all[name];
  // For Node's own error.
  const [, importer, specifier] = parse(request);
  return runModule(importer, `export { ${/^[\w$]+$/.test(name) ? name : stringify(name)} } from ${stringify(specifier)}`);
}

module.exports = { exportOf, importLater, load };
