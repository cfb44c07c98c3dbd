'use strict';
// The folders around a module: its package.json, and the packages that it can see.

const { existsSync, readFileSync, statSync } = require('node:fs');
const { basename, dirname, join } = require('node:path');

/** `folder`, and each above it. @param {string} folder @returns {string[]} */
const upFrom = (folder) => (folder === '/' ? [folder] : [folder, ...upFrom(dirname(folder))]);

/** @type {(path: string, folder: string) => boolean} */
const isWithin = (path, folder) => folder === '/' || path === folder || path.startsWith(`${folder}/`);

/** @type {<Value>(compute: (key: string) => Value) => (key: string) => Value} */
function remembered(compute) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key);
  };
}

const kindOf = remembered((path) => {
  try {
    const stats = statSync(path);
    return (stats.isFile() && 'file') || (stats.isDirectory() && 'folder');
  } catch {
    return false;
  }
});

/** The fields of the package.json in a folder, or none. @type {(folder: string) => Record<string, any>} */
const manifestIn = remembered((folder) => {
  try {
    return Object(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8').replace(/^\ufeff/, '')));
  } catch {
    return {};
  }
});

/** The folder of the package.json that governs the files in a folder. @type {(folder: string) => string | undefined} */
const scopeOf = remembered((folder) => {
  if (basename(folder) === 'node_modules') return undefined;
  if (kindOf(join(folder, 'package.json')) === 'file') return folder;
  return folder === '/' ? undefined : scopeOf(dirname(folder));
});

/** @param {string} specifier */
const packageNameOf = (specifier) => specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');

/** Where Node looks for packages from a folder, in order. @param {string} folder */
const packageFolders = (folder) => upFrom(folder).filter((above) => basename(above) !== 'node_modules').map((above) => join(above, 'node_modules'));

/** The folder, perhaps a link, of an installed package. @type {(folder: string, name: string) => string | undefined} */
const findPackage = (folder, name) => packageFolders(folder).filter(kindOf).map((packages) => join(packages, name)).find(existsSync);

module.exports = { findPackage, isWithin, kindOf, manifestIn, packageFolders, packageNameOf, remembered, scopeOf, upFrom };
