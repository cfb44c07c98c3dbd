'use strict';
// The files that a path in a program may mean.

const { readdirSync, realpathSync } = require('node:fs');
const { basename, dirname, join } = require('node:path');
const { isInstalled, spellings } = require('./tsx_names.cjs');
const { isWithin, kindOf, upFrom } = require('./projects.cjs');
const { request } = require('./tools.cjs');

const SOURCE = /(?<!\.d)\.([cm]?[jt]s|[jt]sx)$/;
const NEEDS_TRANSLATING = /\.([cm]?ts|[jt]sx)$/;

/** @param {string} folder */
function namesIn(folder) {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/**
 * `path` if it is a file, or else the files under it, but not those of installed packages or of Git.
 * @param {string} path
 * @param {string[]} above The real folders on the way, which a link may lead back to.
 * @returns {string[]}
 */
function filesUnder(path, above = []) {
  if (kindOf(path) !== 'folder') return kindOf(path) ? [path] : [];
  const real = realpathSync(path);
  const names = above.includes(real) ? [] : namesIn(path).filter((name) => name !== 'node_modules' && name !== '.git');
  return names.flatMap((name) => filesUnder(join(path, name), [...above, real]));
}

/**
 * A folder stands for its files, unless it holds the main module or the one that names it: that is only a place to start from.
 * @param {string} path With `*` for each part that is computed.
 * @param {string} namer
 */
function filesNamed(path, namer) {
  const star = kindOf(path) ? -1 : path.indexOf('*');
  const folder = star < 0 ? path : dirname(`${path.slice(0, star)}x`);
  const holdsNamer = isWithin(namer, folder) || isWithin(request.entry, folder);
  if (star < 0) {
    const spelled = [...spellings(path, true), `${path}.cjs`, `${path}.mjs`, `${path}.node`].filter((file) => kindOf(file) === 'file');
    return holdsNamer ? spelled.filter((file) => file === path) : [...spelled, ...filesUnder(path)];
  }
  if (!holdsNamer) return filesUnder(folder);
  const rest = path.slice(folder.length).replace(/^\//, '');
  if (/^[*/.]*$/.test(rest)) return [];
  // Among the program's other files, only those that fit the pattern count. `.js` may mean `.ts`.
  const fitting = (/** @type {string[]} */ folders, /** @type {string} */ part) => {
    const pattern = new RegExp(`^${part.split('*').map((text) => text.replace(/\W/g, '\\$&')).join('.*').replace(/js$/, '[jt]s')}(\\.[cm]?[jt]sx?)?$`);
    return folders.flatMap((each) => namesIn(each).filter((name) => name !== 'node_modules' && pattern.test(name)).map((name) => join(each, name)));
  };
  return rest.split('/').reduce(fitting, [folder]).filter((file) => kindOf(file) === 'file');
}

/** Whether `file` or a folder above it is hidden, other than those that hold the program too. @param {string} file */
function isHidden(file) {
  return !isInstalled(file) && upFrom(file).some((path) => !isWithin(request.entry, path) && basename(path).startsWith('.'));
}

/** Whether `file` is in the folder that a bundle is written to. @param {string} file */
function isInBundle(file) {
  const folder = request.bundle?.folder;
  return folder !== undefined && !isWithin(request.entry, folder) && isWithin(file, folder);
}

module.exports = { NEEDS_TRANSLATING, SOURCE, filesNamed, filesUnder, isHidden, isInBundle };
