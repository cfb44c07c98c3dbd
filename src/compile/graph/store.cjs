'use strict';
// Writes the modules that a binary carries, as `in_binary/stored_table.cjs` reads them.

const { readFileSync, writeFileSync } = require('node:fs');
const { dirname, join, relative } = require('node:path');
const { crc32 } = require('node:zlib');
const { isWithin, kindOf, packageFolders, packageNameOf, remembered, scopeOf, upFrom } = require('./projects.cjs');
const { request } = require('./tools.cjs');
const { aliasesFor } = require('./translate.cjs');
const { isPath } = require('./tsx_names.cjs');
const { codeOfFunction } = require('./v8_code.cjs');

/** @typedef {import('./walk.cjs').Module} Module */
/** @typedef {import('./stored_table.cjs').Span} Span */
/** @typedef {import('./stored_table.cjs').Stored} Stored */

/** Each path whose change makes a stored answer doubtful, and its place. */
const watched = /** @type {string[]} */ ([]);
const watch = remembered((path) => watched.push(path) - 1);

/** As `load_scripts.cjs` runs them. */
const codeOfScript = remembered((name) => codeOfFunction(readFileSync(join(__dirname, name), 'utf8'), ['module', 'require', 'process']));

/** @param {string} file */
const manifestOf = (file) => join(scopeOf(dirname(file)) ?? dirname(file), 'package.json');

/**
 * What decides that a specifier means `target`, if that can be told. A folder changes when a name in it comes or goes.
 * @type {(specifier: string, parent: string, target: string) => string[] | undefined}
 */
function pathsBehind(specifier, parent, target) {
  if (isPath(specifier)) {
    const named = join(dirname(parent), specifier);
    return [dirname(target), dirname(named), ...(kindOf(named) === 'folder' ? [manifestOf(target)] : [])];
  }
  const name = packageNameOf(specifier);
  const folders = packageFolders(dirname(parent));
  const found = folders.findIndex((folder) => kindOf(join(folder, name)));
  if (found < 0) return manifestOf(parent) === manifestOf(target) ? [manifestOf(parent), dirname(target)] : undefined;
  const passed = folders.slice(0, found).map((folder) => (kindOf(folder) ? dirname(join(folder, name)) : folder));
  return [...passed, join(folders[found], name, 'package.json'), manifestOf(target), manifestOf(parent), dirname(target)];
}

/**
 * @param {string} path
 * @param {import('./program.cjs').Program} program
 * @param {Map<string, Module>} modules
 * @param {string[]} suppliesCalls
 */
function writeStore(path, program, modules, suppliesCalls) {
  const own = program.own();
  const base = dirname(program.entry);
  const files = [...modules.keys()];
  const root = upFrom(base).find((folder) => files.every((file) => isWithin(file, folder))) ?? '/';
  const nameOf = remembered((file) => relative(root, file));

  /** @type {Buffer[]} */
  const contents = [];
  let length = 0;
  /** @type {(bytes: Buffer | undefined) => Span | undefined} */
  const put = (bytes) => {
    if (!bytes) return undefined;
    // V8 copies code that is not aligned.
    const padded = Math.ceil(bytes.length / 8) * 8;
    contents.push(bytes, Buffer.alloc(padded - bytes.length));
    length += padded;
    return [length - padded, length - padded + bytes.length, crc32(bytes)];
  };

  /** @param {Module} module @returns {Stored} */
  const describe = (module) => {
    const { file, format, source } = module;
    /** @type {Stored} */
    const stored = own.has(file) ? { format } : { format, checksum: module.checksum, scope: watch(manifestOf(file)) };
    stored.source = own.has(file) || module.isChanged ? put(Buffer.from(source)) : undefined;
    stored.code = put(module.compiled?.code);
    for (const { how, specifier, target, hasQuery } of module.edges) {
      if (!target || hasQuery || !modules.has(target)) continue;
      const behind = own.has(file) && own.has(target) ? [] : pathsBehind(specifier, file, target);
      if (behind) (stored[how] ??= Object.create(null))[specifier] = [nameOf(target), ...new Set(behind.map(watch))];
    }
    return stored;
  };

  /** @type {import('./stored_table.cjs').Table} */
  const table = {
    node: process.version,
    root: relative(base, root),
    isEmpty: modules.size === 0,
    usesTsx: program.usesTsx,
    suppliesCalls,
    aliases: program.usesTsx ? aliasesFor(program.entry).map(([pattern, targets]) => [pattern, targets.map(nameOf)]) : [],
    scripts: Object.fromEntries(request.scripts.map((name) => [name, put(codeOfScript(name))])),
    modules: Object.fromEntries([...modules.values()].map((module) => [nameOf(module.file), describe(module)])),
  };
  const line = Buffer.from(JSON.stringify(table));
  writeFileSync(path, Buffer.concat([line, Buffer.from('\n'.padStart(8 - (line.length % 8))), ...contents]));
}

module.exports = { watched, writeStore };
