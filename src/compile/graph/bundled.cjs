'use strict';
// The files and packages that a bundle needs. Beside the graph's imports, each string that names a file or an
// installed package counts, as a running program may load it. A wrong guess only adds a file.

const { readFileSync, readdirSync, realpathSync } = require('node:fs');
const { dirname, join, resolve } = require('node:path');
const { SOURCE, filesNamed, filesUnder, isHidden, isInBundle } = require('./named_files.cjs');
const { findPackage, kindOf, manifestIn, packageFolders, packageNameOf, remembered, scopeOf } = require('./projects.cjs');
const { factsOf, languageOf } = require('./syntax.cjs');
const { isInstalled, isPath } = require('./tsx_names.cjs');

/** The hidden folders in `node_modules` that package managers and tools keep for themselves. */
const NOT_GENERATED = /^\.(bin|cache|pnpm|store|vite.*|bun|deno)$/;

/** @type {(value: unknown) => string[]} */
const stringsIn = (value) => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn));

/** As npm reads a package's `libc`. @param {unknown} libc */
function isForGlibc(libc) {
  const names = stringsIn(libc);
  return !names.includes('!glibc') && (names.includes('glibc') || names.every((name) => name.startsWith('!') || name === 'any'));
}

/** The folders, such as `.prisma`, that a package's generator has put among the packages. */
const generatedIn = remembered((packages) => {
  const names = kindOf(packages) === 'folder' ? readdirSync(packages) : [];
  return names.filter((name) => name.startsWith('.') && !NOT_GENERATED.test(name) && kindOf(join(packages, name)) === 'folder');
});

/** Those of `names` that start a string in a package's code. @type {(folder: string, names: string[]) => string[]} */
function namedInCode(folder, names) {
  const unseen = new Set(names);
  for (const file of names.length > 0 ? filesUnder(folder).filter((each) => /\.[cm]?js$/.test(each)) : []) {
    const text = readFileSync(file, 'latin1');
    for (const name of unseen) {
      if (['"', "'", '`'].some((quote) => text.includes(quote + name + quote) || text.includes(`${quote}${name}/`))) unseen.delete(name);
    }
    if (unseen.size === 0) break;
  }
  return names.filter((name) => !unseen.has(name));
}

class Bundled {
  /** @type {Set<string>} */
  files = new Set();
  /** @type {Set<string>} Each where Node looks for it. */
  packages = new Set();
  /** @type {Set<string>} The hidden files that the program names. */
  hidden = new Set();
  /** @type {Set<string>} */
  #searched = new Set();

  /** @param {import('./program.cjs').Program} program @param {string[]} included */
  constructor(program, included) {
    this.program = program;
    this.root = scopeOf(dirname(program.entry));
    const own = program.own();
    for (const { file, edges } of program.modules.values()) {
      if (own.has(file) || !isInstalled(file)) this.#search(file);
      if (!own.has(file) && !isInstalled(file)) this.#addFile(file);
      for (const { specifier, target, isPackage } of edges) {
        if (target && !isPath(specifier)) this.#addPackage(dirname(file), specifier);
        // An addon, or a file of a package that is named by its path.
        if (target && !own.has(target) && own.has(file) && (!isPackage || isPath(specifier))) this.#addFile(target);
      }
    }
    if (program.computes && this.root) this.#addDependencies(this.root);
    for (const path of included) {
      if (isInstalled(path) && kindOf(join(path, 'package.json'))) this.#addPackageAt(path);
      for (const file of filesUnder(realpathSync(path))) this.#addFile(file, true);
    }
  }

  /** @param {string} file */
  #addFile(file, isWanted = false) {
    if (isInBundle(file) || this.files.has(file)) return;
    if (isHidden(file) && !isWanted) {
      this.hidden.add(file);
      return;
    }
    this.hidden.delete(file);
    this.files.add(file);
    const scope = isInstalled(file) && !isInstalled(this.program.entry) ? scopeOf(dirname(file)) : undefined;
    if (scope) this.#addPackageAt(scope);
    else if (SOURCE.test(file) || file.endsWith('/package.json')) this.#search(file);
  }

  /** Adds what a file names. @param {string} file */
  #search(file) {
    if (this.#searched.has(file)) return;
    this.#searched.add(file);
    const folder = dirname(file);
    const scope = scopeOf(folder);
    if (scope) this.#addFile(join(scope, 'package.json'));
    if (file.endsWith('/package.json')) {
      const imports = { ...manifestIn(folder).imports, '#island': undefined };
      stringsIn(imports).forEach((target) => this.#addSpecifier(target, file));
    } else if (SOURCE.test(file)) {
      const known = this.program.modules.get(file);
      const { loads, strings, paths } = known?.facts() ?? factsOf(file, readFileSync(file, 'utf8'), languageOf(file));
      if (!known) loads.forEach(({ specifier }) => this.#addSpecifier(specifier, file));
      strings.forEach((string) => this.#addPackage(folder, string));
      paths.flatMap((path) => filesNamed(path, file)).forEach((named) => this.#addFile(named));
    }
  }

  /** @type {(specifier: string, parent: string) => void} */
  #addSpecifier(specifier, parent) {
    if (!isPath(specifier)) return this.#addPackage(dirname(parent), specifier);
    const path = resolve(dirname(parent), specifier);
    const isOnlyIndex = kindOf(path) === 'folder' && !kindOf(join(path, 'package.json'));
    const named = isOnlyIndex ? [...filesNamed(join(path, 'index'), parent), ...filesNamed(`${path}.js`, parent)] : filesNamed(path, parent);
    // The binary has the program's own modules.
    return named.filter((file) => !this.program.modules.has(file)).forEach((file) => this.#addFile(file));
  }

  /** @type {(folder: string, specifier: string) => void} */
  #addPackage(folder, specifier) {
    const name = packageNameOf(specifier);
    // Types and the compiler are of no use to a running program.
    if (!/^(@[\w.-]+\/)?\.?\w[\w.-]*$/.test(name) || NOT_GENERATED.test(name) || name === 'scriptc' || name.startsWith('@types/')) return;
    const found = findPackage(folder, name);
    if (found && kindOf(found) === 'folder') this.#addPackageAt(found);
  }

  /** @param {string} place */
  #addPackageAt(place) {
    const real = realpathSync(place);
    const manifest = manifestIn(real);
    if (this.packages.has(place) || !isForGlibc(manifest.libc)) return;
    this.packages.add(place);
    this.#addDependencies(real);
    namedInCode(real, packageFolders(real).flatMap(generatedIn)).forEach((name) => this.#addPackage(real, name));
    // A workspace's package may work by files that it does not publish, and packages that it does not list.
    const entries = isInstalled(real) ? [] : [`./${manifest.main ?? 'index'}`, ...stringsIn(manifest.exports)];
    entries.filter((entry) => SOURCE.test(entry) || !/\.[cm]?ts$/.test(entry)).forEach((entry) => this.#addSpecifier(entry, join(real, 'package.json')));
  }

  /** @param {string} folder */
  #addDependencies(folder) {
    const { dependencies, optionalDependencies, peerDependencies, peerDependenciesMeta = {} } = manifestIn(folder);
    const project = this.root ? manifestIn(this.root) : {};
    const peers = Object.keys({ ...peerDependencies, ...peerDependenciesMeta });
    // A tool such as `typescript` is an optional peer of many packages, and few of them load it.
    const tools = peers.filter((name) => peerDependenciesMeta[name] && project.devDependencies?.[name] && !project.dependencies?.[name]);
    const needed = [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers.filter((name) => !tools.includes(name))];
    const loaded = namedInCode(folder, tools.filter((name) => findPackage(folder, name)));
    [...needed, ...loaded].forEach((name) => this.#addPackage(folder, name));
  }
}

module.exports = { Bundled };
