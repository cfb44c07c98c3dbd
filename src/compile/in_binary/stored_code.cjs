'use strict';
// Gives V8 the code that the build compiled, so that Node need not compile those modules again.

/** @type {(id: string) => any} */
const requireInternal = require;
const { internalBinding } = requireInternal('internal/bootstrap/realm');
const contextify = internalBinding('contextify');
const moduleWrap = internalBinding('module_wrap');

const PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname'];

/** V8 takes code only under the flags that it was made with, so one refusal stands for all. */
let isAccepted = true;

/** @type {Map<string, { source: string, code: Uint8Array }>} By URL, from loading until compiling. */
const offered = new Map();

/**
 * V8 remembers what it has compiled, and so has it at hand when Node asks for the same function.
 * @type {(path: string, source: string, code: Uint8Array) => void}
 */
function offerCommonJs(path, source, code) {
  if (!isAccepted) return;
  const importer = internalBinding('symbols').vm_dynamic_import_default_internal;
  isAccepted = !contextify.compileFunction(source, path, 0, 0, code, false, undefined, [], PARAMETERS, importer).cachedDataRejected;
}

/** @type {(url: string, source: string, code: Uint8Array) => void} */
function offerModule(url, source, code) {
  if (isAccepted) offered.set(url, { source, code });
}

/** Node has no way to pass code for an ES module, so this makes those modules in its place. */
function install() {
  const { translators } = requireInternal('internal/modules/esm/translators');
  const { registerModule } = requireInternal('internal/modules/esm/utils');
  const { maybeCacheSourceMap } = requireInternal('internal/source_map/source_map_cache');
  const translate = translators.get('module');

  /** @type {(this: any, url: string, loaded: { source?: unknown }, parentUrl?: string) => unknown} */
  function translateModule(url, loaded, parentUrl) {
    const { source, code } = offered.get(url) ?? {};
    offered.delete(url);
    let wrap;
    try {
      // A hook of the program's may have changed the source. Older Nodes pass that alone, and get no code.
      if (code && loaded.source === source) wrap = new moduleWrap.ModuleWrap(url, undefined, source, 0, 0, code);
    } catch {
      isAccepted = false;
    }
    if (!wrap) return translate.call(this, url, loaded, parentUrl);
    const isMain = parentUrl === undefined;
    registerModule(wrap, {
      __proto__: null,
      initializeImportMeta: (/** @type {object} */ meta) => this.importMetaInitialize(meta, { url, isMain }),
      /** @type {(specifier: string, referrer: unknown, attributes: object, phase: number) => unknown} */
      importModuleDynamically: (specifier, _, attributes, phase) => this.import(specifier, url, attributes, phase),
    });
    if (wrap.sourceMapURL) maybeCacheSourceMap(url, source, wrap, false, wrap.sourceURL, wrap.sourceMapURL);
    return wrap;
  }
  translators.set('module', translateModule);
}

module.exports = { install, offerCommonJs, offerModule };
