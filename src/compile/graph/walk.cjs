'use strict';
// Follows the imports of a program, through its own modules and its packages.

const { realpathSync } = require('node:fs');
const { createRequire, isBuiltin } = require('node:module');
const { dirname } = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');
const { NEEDS_TRANSLATING, SOURCE } = require('./named_files.cjs');
const { findPackage, isWithin, kindOf, manifestIn, packageNameOf, remembered, scopeOf } = require('./projects.cjs');
const { resolveImport } = require('./resolve.mjs');
const { request } = require('./tools.cjs');
const { Untranslatable, aliasesFor, translate } = require('./translate.cjs');
const { findAsTsx, isInstalled, isPath } = require('./tsx_names.cjs');

/** @typedef {import('./translate.cjs').Finding} Finding */
/** @typedef {import('./syntax.cjs').Load & { target?: string, hasQuery?: boolean, isPackage?: boolean }} Edge */
/** @typedef {import('./translate.cjs').Translation & { file: string, edges: Edge[] }} Module */

/** Past this many characters, further modules of packages are left for Node to find. */
const MAX_PACKAGE_TEXT = 24_000_000;

/** A wrong match only prepares a module in vain, and a parser would take seconds over a large package. */
const REQUIRE_CALL = /\brequire\(\s*(["'])([^"'\n\\]+)\1\s*\)/g;
const IMPORT_CALL = /\bimport\(\s*(["'])([^"'\n\\]+)\1\s*[,)]/g;

const requireFrom = remembered((file) => createRequire(file));

/** The real file, with any query. Throws as Node does. @type {(how: string, specifier: string, parent: string) => string} */
function findByNode(how, specifier, parent) {
  if (how === 'require') return requireFrom(parent).resolve(specifier);
  const url = new URL(resolveImport(specifier, pathToFileURL(parent).href));
  if (url.protocol !== 'file:') return url.href;
  const file = fileURLToPath(url);
  if (kindOf(file) !== 'file') throw new Error(`Cannot find module '${file}'`);
  return file + (url.search || url.hash ? '\0' : '');
}

/** Whether procstate supplies the module. A project may have an `#island` of its own. @type {(specifier: string, parent: string) => boolean} */
function isSupplied(specifier, parent) {
  if (specifier !== '#island') return specifier === '@scriptc/node';
  const mapped = manifestIn(scopeOf(dirname(parent)) ?? '/').imports?.[specifier];
  return mapped === undefined || JSON.stringify(mapped).includes('.procstate/island.');
}

/** @type {(specifier: string, parent: string, target: string) => boolean} */
function isPackage(specifier, parent, target) {
  const installedAt = (/** @type {string} */ file) => file.slice(0, file.lastIndexOf('/node_modules/') + 1);
  if (installedAt(target) !== installedAt(parent)) return true;
  const folder = isPath(specifier) ? undefined : findPackage(dirname(parent), packageNameOf(specifier));
  return folder !== undefined && isWithin(target, realpathSync(folder)) && !isWithin(parent, realpathSync(folder));
}

/** @param {import('./translate.cjs').Translation} made @returns {import('./syntax.cjs').Load[]} */
function loadsOfPackage({ source, compiled }) {
  /** @type {(how: 'import' | 'require', atStart: boolean) => (specifier: string) => import('./syntax.cjs').Load} */
  const load = (how, atStart) => (specifier) => ({
    specifier,
    how,
    atStart,
    isStatic: atStart,
    get line() {
      return source.slice(0, source.indexOf(specifier)).split('\n').length;
    },
  });
  const matches = (/** @type {RegExp} */ pattern) => [...new Set(Array.from(source.matchAll(pattern), (match) => match[2]))];
  if (!compiled) return [];
  return [...compiled.imports.map(load('import', true)), ...matches(REQUIRE_CALL).map(load('require', false)), ...matches(IMPORT_CALL).map(load('import', false))];
}

/** One attempt to follow some modules, as Node or as tsx. */
class Walk {
  /** @type {Map<string, Module>} Those that were not known before. */
  modules = new Map();
  /** @type {Map<string, Finding>} Why a file cannot be run. */
  failures = new Map();
  #packageText = 0;

  /** @param {string[]} roots @param {boolean} usesTsx @param {Map<string, Module>} known */
  constructor(roots, usesTsx, known) {
    this.usesTsx = usesTsx;
    const waiting = new Set(roots);
    for (const file of waiting) {
      const module = known.has(file) ? undefined : this.#visit(file);
      for (const { target, how, atStart } of module?.edges ?? []) {
        // What a package imports later costs no time at the start.
        const isLater = isInstalled(file) && how === 'import' && !atStart && !this.#isOwn(file);
        if (target && !isLater && (SOURCE.test(target) || target.endsWith('.json'))) waiting.add(target);
      }
    }
  }

  /** @param {string} file */
  #isOwn(file) {
    return !isInstalled(file) || (isInstalled(request.entry) && !isPackage('./', request.entry, file));
  }

  /** @param {string} file */
  #visit(file) {
    if (!this.#isOwn(file) && this.#packageText > MAX_PACKAGE_TEXT) return undefined;
    try {
      const made = translate(file, this.usesTsx);
      if (!this.#isOwn(file)) this.#packageText += made.source.length;
      const loads = this.#isOwn(file) || NEEDS_TRANSLATING.test(file) ? made.facts().loads : loadsOfPackage(made);
      const edges = loads.filter(({ specifier }) => !isBuiltin(specifier)).map((load) => this.#follow(load, file));
      this.modules.set(file, { ...made, file, edges });
      return this.modules.get(file);
    } catch (error) {
      if (!(error instanceof Untranslatable)) throw error;
      this.failures.set(file, error.finding);
      return undefined;
    }
  }

  /** @type {(load: import('./syntax.cjs').Load, parent: string) => Edge} */
  #follow(load, parent) {
    const { specifier, how } = load;
    const found = isSupplied(specifier, parent) ? undefined : find(how, specifier, parent, this.usesTsx);
    if (!found?.startsWith('/')) return load;
    const target = found.replace(/\0$/, '');
    return Object.assign(Object.create(load), { target, hasQuery: found !== target, isPackage: this.#isOwn(parent) && isPackage(specifier, parent, target) });
  }
}

/** @type {(how: string, specifier: string, parent: string, usesTsx: boolean) => string | undefined} */
function find(how, specifier, parent, usesTsx) {
  const byNode = (/** @type {string} */ name) => findByNode(how, name, parent);
  if (usesTsx) return findAsTsx(specifier, parent, aliasesFor(request.entry), byNode);
  try {
    return byNode(specifier);
  } catch {
    return undefined;
  }
}

/** Whether nothing answers to an edge. @type {(edge: Edge, parent: string) => boolean} */
const isMissing = ({ target, specifier }, parent) => !target && !isSupplied(specifier, parent) && !specifier.startsWith('data:');

module.exports = { Walk, find, isMissing, isSupplied };
