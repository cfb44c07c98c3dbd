'use strict';
// The whole graph of a program. Each part is read as Node reads it or, where Node cannot run it, as tsx does.

const { realpathSync } = require('node:fs');
const { registerHooks } = require('node:module');
const { fileURLToPath, pathToFileURL } = require('node:url');
const { NEEDS_TRANSLATING, SOURCE, filesNamed, isHidden, isInBundle } = require('./named_files.cjs');
const { kindOf } = require('./projects.cjs');
const { namesIn } = require('./syntax.cjs');
const { Untranslatable, translate } = require('./translate.cjs');
const { isInstalled, spellings } = require('./tsx_names.cjs');
const { Walk, find, isMissing, isSupplied } = require('./walk.cjs');

/** @typedef {import('./translate.cjs').Finding} Finding */
/** @typedef {import('./walk.cjs').Edge} Edge */
/** @typedef {import('./walk.cjs').Module} Module */

/** A module that throws this comes first, so Node links those after it and runs none. */
const LINKED = 'linked';
const MAX_GUESSES = 2000;

registerHooks({
  resolve(specifier, context, next) {
    const isOurs = context.parentURL?.startsWith('file:') && isSupplied(specifier, fileURLToPath(context.parentURL));
    return isOurs ? { url: 'data:text/javascript,export let call, callSync', shortCircuit: true } : next(specifier, context);
  },
});

/**
 * Has Node link an ES module. That fails, for one, where a type is imported as if it were a value.
 * @param {string} file
 * @returns {Promise<Finding | undefined>}
 */
async function linkError(file) {
  const imports = [`data:text/javascript,throw "${LINKED}"`, pathToFileURL(file).href].map((url) => `import ${JSON.stringify(url)};`);
  const error = await import(`data:text/javascript,${encodeURIComponent(imports.join(''))}`).catch((thrown) => thrown);
  if (error === LINKED || error.code === 'ERR_MODULE_NOT_FOUND') return undefined;
  const [, url, line] = /^(file:.*):(\d+)\n/.exec(error.stack) ?? [];
  return { file: url ? fileURLToPath(url) : file, line: Number(line ?? 1), reason: error.message.split('\n')[0] };
}

/** @param {string} file */
function isForTsx(file) {
  try {
    return Boolean(translate(file, true));
  } catch (error) {
    if (error instanceof Untranslatable) return false;
    throw error;
  }
}

/** The first thing in a walk as Node that only tsx runs. @type {(walk: Walk, roots: string[]) => Promise<Finding | undefined>} */
async function onlyForTsx({ modules, failures }, roots) {
  const [loaded, linked] = [new Set(roots), new Set(roots)];
  for (const file of loaded) {
    if (failures.has(file) && isForTsx(file)) return failures.get(file);
    // What else a package seems to load is only a guess.
    const edges = modules.get(file)?.edges.filter((edge) => edge.isStatic || !isInstalled(file) || roots.includes(file));
    for (const edge of edges ?? []) {
      const { specifier, how, target } = edge;
      if (isMissing(edge, file) && find(how, specifier, file, true)) return { file, line: edge.line, reason: `Node does not find ${specifier}` };
      if (target) loaded.add(target);
      if (target && !edge.isStatic && !isInstalled(target)) linked.add(target);
    }
  }
  const canLink = ![...loaded].some((file) => failures.has(file));
  for (const file of canLink ? linked : []) {
    const finding = modules.get(file)?.compiled?.imports.length ? await linkError(file) : undefined;
    if (finding) return finding;
  }
  return undefined;
}

class Program {
  /** @type {Map<string, Module>} */
  modules = new Map();
  /** @type {Map<string, Finding>} */
  failures = new Map();
  /** @type {Finding | undefined} Why the main module and its imports are read as tsx reads them. */
  tsxFinding;
  /** Whether any module is. */
  usesTsx = false;
  /** @type {string[]} The files that a worker or a child may be started on. */
  started = [];
  /** @type {string[]} The TypeScript files that a computed name may mean. */
  guessed = [];
  /** Whether it loads a module by a name that only the running program knows. */
  computes = false;

  /** @param {string} entry */
  constructor(entry) {
    this.entry = entry;
  }

  async read() {
    this.tsxFinding = await this.#add([this.entry]);
    const searched = new Set();
    const unsearched = () => [...this.own().values()].filter((module) => !searched.has(module));
    for (let modules = unsearched(); modules.length > 0; modules = unsearched()) {
      for (const module of modules) {
        searched.add(module);
        const { started, startsModules, computedLoad } = module.facts();
        const isFile = (/** @type {string} */ file) => kindOf(file) === 'file';
        const named = started.flatMap((path) => (kindOf(path) ? path : spellings(path, true).find(isFile)) ?? []);
        await this.#addNamed(named.filter(isFile), this.started);
        this.computes ||= startsModules || computedLoad !== undefined || module.edges.some(({ specifier }) => isSupplied(specifier, module.file));
      }
    }
    // A package may load the files of a folder that it is given.
    for (const module of this.computes || this.usesTsx ? this.own().values() : []) {
      const named = module.facts().paths.flatMap((path) => filesNamed(path, module.file));
      await this.#addNamed(named.filter((file) => NEEDS_TRANSLATING.test(file)).slice(0, MAX_GUESSES), this.guessed);
    }
    return this;
  }

  /** @type {(files: string[], list: string[]) => Promise<void>} */
  async #addNamed(files, list) {
    const sources = files.filter((file) => SOURCE.test(file) && !isInstalled(file) && !isHidden(file) && !isInBundle(file));
    const roots = [...new Set(sources.map((file) => realpathSync(file)))];
    list.push(...roots);
    await this.#add(roots.filter((file) => !this.modules.has(file) && !this.failures.has(file)));
  }

  /** @param {string[]} roots */
  async #add(roots) {
    let walk = new Walk(roots, this.tsxFinding !== undefined, this.modules);
    const finding = walk.usesTsx ? undefined : await onlyForTsx(walk, roots);
    if (finding) walk = new Walk(roots, true, this.modules);
    this.usesTsx ||= walk.usesTsx;
    walk.modules.forEach((module, file) => this.modules.set(file, module));
    walk.failures.forEach((failure, file) => this.failures.set(file, failure));
    return finding;
  }

  /** The modules that `roots` lead to, by the edges that `follows` takes. @type {(roots: string[], follows?: (edge: Edge) => boolean) => Map<string, Module>} */
  reached(roots, follows = () => true) {
    const reached = new Map();
    const waiting = new Set(roots);
    for (const file of waiting) {
      const module = this.modules.get(file);
      if (module) reached.set(file, module);
      for (const edge of module?.edges ?? []) if (edge.target && follows(edge)) waiting.add(edge.target);
    }
    return reached;
  }

  /** The modules that are the program's own, and so go into the binary. */
  own() {
    return this.reached([this.entry, ...this.started], (edge) => !edge.isPackage);
  }

  /** The own modules that run whenever the program does. */
  startUp() {
    return this.reached([this.entry], (edge) => edge.atStart && !edge.isPackage);
  }

  /** What keeps the main module from running at all. @returns {Finding | undefined} */
  error() {
    const linked = this.reached([this.entry], (edge) => edge.atStart);
    const problem = this.#problemsIn(linked).find(({ edge }) => edge.isStatic || (edge.atStart && edge.target));
    return this.failures.get(this.entry) ?? problem?.finding ?? (this.tsxFinding && this.#missingExport());
  }

  /** Node has not linked the modules that were read as tsx reads them. @returns {Finding | undefined} */
  #missingExport() {
    const modules = [...this.startUp().values()].filter(({ format }) => format === 'module');
    const names = new Map(modules.map(({ file, source }) => [file, namesIn(file, source)]));
    for (const { file, edges } of modules) {
      for (const { specifier, name } of names.get(file)?.imported ?? []) {
        const edge = edges.find((each) => each.specifier === specifier && each.isStatic);
        if (edge && names.get(edge.target ?? '')?.exported?.includes(name) === false) {
          return { file, line: edge.line, reason: `${specifier} has no export named ${name}` };
        }
      }
    }
    return undefined;
  }

  /** What is wrong in own modules that may never be loaded. */
  warnings() {
    const problems = this.#problemsIn(this.reached([this.entry], (edge) => !edge.isPackage));
    return problems.filter(({ edge }) => !edge.isPackage).map(({ finding }) => finding);
  }

  /** @param {Map<string, Module>} modules */
  #problemsIn(modules) {
    return [...modules.values()].flatMap(({ file, edges }) => edges.flatMap((edge) => {
      const isLacking = edge.atStart && isMissing(edge, file);
      const finding = isLacking ? { file, line: edge.line, reason: `cannot find ${edge.specifier}` } : this.failures.get(edge.target ?? '');
      return finding ? [{ edge, finding }] : [];
    }));
  }
}

module.exports = { Program };
