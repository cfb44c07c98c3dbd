'use strict';
// Has Node take modules from the binary. Node still links and runs them, so they behave as those from files do.

const { dirname, resolve } = require('path');
const code = require('./stored_code.cjs');

/** @type {(id: string) => any} */
const requireInternal = require;
const { Module } = requireInternal('internal/modules/cjs/loader');
const { getOptionValue } = requireInternal('internal/options');

// Most programs need neither of these.
const callsByName = () => require('./calls_by_name.cjs');
const tsx = () => require('./tsx_loading.cjs');

/** With the second, an imported CommonJS module gets the real `require`. */
const LOADED = { shortCircuit: true, shouldBeReloadedByCJSLoader: true };

/** @type {import('./stored_table.cjs').StoredModules} */
let modules;
/** Whether Node finds packages with the options that it had at the build. */
let findsAsBuilt = true;
/** Whether `module.register` has added hooks, which come after ours and would not see what ours answer. */
let hasFarHooks = false;

/**
 * The file that a specifier means, or nothing to leave that to Node.
 * @param {'import' | 'require'} how
 * @param {string} specifier
 * @param {string | null | undefined} parent
 * @param {(specifier: string) => string} findByNode
 */
function find(how, specifier, parent, findByNode) {
  const { table, root } = modules;
  const known = modules.resolved(how, specifier, parent);
  if (known !== undefined && (findsAsBuilt || (specifier[0] !== '#' && modules.isOwn(known)))) return known;
  if (Module.isBuiltin(specifier)) return undefined;
  if (table.suppliesCalls.includes(specifier)) return callsByName().addressOf(specifier, parent);

  /** The file of an own module need not be there. @param {string} name */
  const own = (name) => {
    const path = /^\.{0,2}\//.test(name) ? resolve(dirname(parent ?? '/'), name) : modules.pathOf(name);
    return path !== undefined && !/[?#]/.test(name) && modules.isOwn(path) ? path : undefined;
  };
  if (!table.usesTsx || !parent) return own(specifier);
  /** @type {import('./tsx_names.cjs').Aliases} */
  const aliases = table.aliases.map(([pattern, targets]) => [pattern, targets.map((target) => resolve(root, target))]);
  return tsx().findAsTsx(specifier, parent, aliases, (name) => own(name) ?? findByNode(name));
}

/** @type {(specifier: string, parentURL: string | undefined) => string | undefined} */
function findImport(specifier, parentURL) {
  /** @param {string} name */
  const findByNode = (name) => requireInternal('internal/modules/esm/resolve').defaultResolve(name, { parentURL }).url;
  const found = find('import', specifier, modules.pathOf(parentURL), findByNode);
  return found?.startsWith('/') ? modules.urlOf(found) : found;
}

/** A resolve hook would slow each `require`, so these answer where Node would start to search, below all hooks. */
function answerResolves() {
  const resolveFilename = Module._resolveFilename;
  /** @type {(request: string, parent: any, isMain: boolean, options?: { paths?: string[], conditions?: Set<string> }) => string} */
  Module._resolveFilename = function (request, parent, isMain, options) {
    /** @param {string} name */
    const findByNode = (name) => resolveFilename.call(this, name, parent, isMain, options);
    // A program may put other folders first.
    const hasUsualPaths = !options?.paths && (request[0] === '.' || !parent?.paths || parent.paths[0] === `${parent.path}/node_modules`);
    const isPlain = hasUsualPaths && (!options?.conditions || options.conditions.has('require'));
    return (isPlain && find('require', request, parent?.filename, findByNode)) || resolveFilename.call(this, request, parent, isMain, options);
  };

  const { prototype } = requireInternal('internal/modules/esm/module_map').ResolveCache;
  const { get } = prototype;
  /** @type {(key: string, parentUrl?: string) => unknown} */
  prototype.get = function (key, parentUrl) {
    const cached = get.call(this, key, parentUrl);
    const url = cached ? undefined : findImport(key.slice(0, key.lastIndexOf('::')), parentUrl);
    if (url === undefined) return cached;
    const found = { __proto__: null, url };
    this.set(key, parentUrl, found);
    return found;
  };

  // Hooks on a thread of their own search there, and so would miss what only the binary has.
  const { register } = Module;
  Module.register = function (/** @type {unknown[]} */ ...parameters) {
    /** @type {import('module').ResolveHookSync} */
    const resolveOwn = (specifier, context, next) => {
      const url = context.conditions.includes('import') ? findImport(specifier, context.parentURL) : undefined;
      return url && !url.includes('/node_modules/') ? { url, shortCircuit: true } : next(specifier, context);
    };
    Module.register = register;
    hasFarHooks = true;
    Module.registerHooks({ resolve: resolveOwn });
    return register.apply(this, parameters);
  };
}

/** @type {import('module').LoadHookSync} */
function load(url, context, next) {
  const isImport = context.conditions.includes('import');
  const path = modules.pathOf(url);
  if (path === undefined) return (url.startsWith('procstate:') && callsByName().load(url, isImport, modules.mainFile)) || next(url, context);

  const stored = hasFarHooks && isImport && path.includes('/node_modules/') && !modules.isOwn(path) ? undefined : modules.at(path);
  const source = stored && modules.sourceOf(stored, path);
  const { usesTsx } = modules.table;
  if (usesTsx && isImport && path.endsWith('.json') && context.importAttributes?.type !== 'json') {
    return { format: 'module', source: tsx().jsonAsModule(source ?? require('fs').readFileSync(path, 'utf8')), shortCircuit: true };
  }
  if (stored === undefined || source === undefined) {
    const made = usesTsx && tsx().transformed(path);
    return made ? { ...made, ...LOADED } : next(url, context);
  }
  if (isImport) requireInternal('internal/modules/esm/assert').validateAttributes(url, stored.format, context.importAttributes);
  const compiled = modules.codeOf(stored.code);
  if (compiled && stored.format === 'module' && isImport) code.offerModule(url, source, compiled);
  if (compiled && stored.format === 'commonjs') code.offerCommonJs(path, source, compiled);
  // Left open, it lets a main module be an ES module even where `require` takes none.
  const isOpen = !isImport && stored.format === 'module' && !findsAsBuilt;
  return { format: isOpen ? undefined : stored.format, source, ...LOADED };
}

/** @param {typeof modules} stored */
function install(stored) {
  modules = stored;
  const changesSearch = ['--preserve-symlinks', '--preserve-symlinks-main', '--no-addons'].some(getOptionValue);
  const requiresModules = getOptionValue('--require-module') ?? getOptionValue('--experimental-require-module');
  findsAsBuilt = !changesSearch && requiresModules && getOptionValue('--conditions').length === 0;
  hasFarHooks = getOptionValue('--experimental-loader').length > 0;
  code.install();
  if (modules.table.usesTsx) process.setSourceMapsEnabled(true);
  answerResolves();
  Module.registerHooks({ load });
}

module.exports = { install };
