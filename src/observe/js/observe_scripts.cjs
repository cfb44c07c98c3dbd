'use strict';
// What V8 knows of the scripts that it has compiled. It has their source maps, whoever made them:
// a build on disk, tsx's loader, or a test runner's `vm`.

const { readFileSync } = require('fs');
const { pathToFileURL } = require('url');
const { internalBinding, requireInternal } = require('./internals.cjs');
const { quietly } = require('./observe_intercept.cjs');
const { hiddenProperty, withSession } = require('./observe_session.cjs');
const { hasOwnStackFormatter, ownSites, pathOf, siteAt, siteOfError } = require('./places.cjs');

const { parse } = JSON;

/** @typedef {{ url: string, sourceMapURL?: string }} Script */

/**
 * This takes about as long as a start of Node.
 * @template T
 * @param {(scripts: Record<string, Script>, post: import('./observe_session.cjs').Post) => T} use Gets them by id.
 */
function withScripts(use) {
  /** @type {Record<string, Script>} */
  const scripts = Object.create(null);
  return withSession(internalBinding('inspector'), (post) => {
    post('Debugger.enable');
    return use(scripts, post);
  }, (method, script) => {
    if (method === 'Debugger.scriptParsed' && script.url && !/^(node|procstate):/.test(script.url)) scripts[script.scriptId] = script;
  });
}

/**
 * @param {string} file
 * @param {string} address Of its source map.
 * @returns {(line: number, column: number) => string | undefined}
 */
function readSourceMap(file, address) {
  const isInline = address.startsWith('data:');
  const base = isInline ? pathToFileURL(file) : new URL(address, pathToFileURL(file));
  const [, head, body] = /^([^,]*),?(.*)$/s.exec(address) ?? [];
  const inline = () => (head.endsWith(';base64') ? Buffer.from(body, 'base64').toString() : decodeURIComponent(body));
  const payload = parse((isInline ? inline() : readFileSync(base, 'utf8')).replace(/^\uFEFF/, ''));
  const map = new (requireInternal('internal/source_map/source_map').SourceMap)(payload);
  return (line, column) => {
    const { originalSource, originalLine, originalColumn } = map.findEntry(line - 1, column - 1);
    if (originalSource === undefined) return undefined;
    const source = payload.sourceRoot ? payload.sourceRoot.replace(/\/?$/, '/') + originalSource : originalSource;
    const path = source.startsWith('/') ? source : pathOf(new URL(source, base).href);
    return `${path}:${originalLine + 1}:${originalColumn + 1}`;
  };
}

/**
 * A runner may keep its maps from V8, and use them only in its `Error.prepareStackTrace`. This shows that a frame.
 * @type {(file: string, line: number, column: number) => string | undefined}
 */
function askStackFormatter(file, line, column) {
  if (!hasOwnStackFormatter()) return undefined;
  /** @type {Record<string, () => unknown>} */
  const methods = { toString: () => `${file}:${line}:${column}` };
  for (const name of ['Function', 'FunctionName', 'MethodName', 'TypeName', 'This', 'EvalOrigin', 'PromiseIndex']) methods[`get${name}`] = () => null;
  for (const name of ['Async', 'Constructor', 'Eval', 'Native', 'PromiseAll']) methods[`is${name}`] = () => false;
  Object.assign(methods, { getFileName: () => file, getScriptNameOrSourceURL: () => file, getLineNumber: () => line, getColumnNumber: () => column, isToplevel: () => true });
  const error = new Error();
  error.stack = Error.prepareStackTrace?.(error, [Object.create(methods)]);
  return siteOfError(error);
}

/**
 * The original of each site in the program's own files that has one, and that was not asked for before.
 * @param {boolean} mayDisturb Whether code of the program's may be called.
 */
function mapNewSites(mayDisturb) {
  /** @type {Record<string, string | undefined>} */
  const originals = Object.create(null);
  const sites = [];
  for (const site in ownSites) if (!ownSites[site]) sites.push(site);
  if (sites.length === 0) return originals;
  /** @type {Record<string, string>} */
  const addresses = Object.create(null);
  withScripts((scripts) => {
    for (const { url, sourceMapURL } of Object.values(scripts)) if (sourceMapURL) addresses[pathOf(url)] = sourceMapURL;
  });
  /** @type {Record<string, ReturnType<typeof readSourceMap>>} */
  const maps = Object.create(null);
  for (const site of sites) {
    ownSites[site] = true;
    const [, file, line, column] = /^(.*):(\d+):(-?\d+)$/s.exec(site) ?? [];
    // A map that is missing or broken leaves the site as it is.
    if (file in addresses) quietly(() => { originals[site] = (maps[file] ??= readSourceMap(file, addresses[file]))(Number(line), Number(column)); });
    else if (mayDisturb) quietly(() => { originals[site] = askStackFormatter(file, Number(line), Number(column)); });
  }
  return originals;
}

/**
 * @param {(locate: (callback: unknown) => string | undefined) => void} use `locate` says where a function outside Node is written.
 */
function withLocations(use) {
  withScripts((scripts, post) => {
    /** @type {Map<Function, string | undefined>} */
    const known = new Map();
    use((callback) => {
      if (typeof callback !== 'function') return undefined;
      if (!known.has(callback)) {
        const at = hiddenProperty(post, /** @type {any} */ (callback).listener ?? callback, '[[FunctionLocation]]')?.value;
        known.set(callback, scripts[at?.scriptId] && siteAt(scripts[at.scriptId].url, at.lineNumber + 1, at.columnNumber + 1));
      }
      return known.get(callback);
    });
  });
}

module.exports = { mapNewSites, withLocations };
