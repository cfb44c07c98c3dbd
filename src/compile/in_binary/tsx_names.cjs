'use strict';
// The ways in which a program that is written for tsx may name a module. The build and the binary share them.

/** @typedef {[pattern: string, targets: string[]][]} Aliases `paths` and `baseUrl` of a tsconfig.json. */

const TYPESCRIPT = /\.([cm]?ts|tsx)$/;
const PACKAGE_NAME = /^(@[^/]+\/)?[^./#][^/]*$/;

/** @type {Record<string, string[]>} */
const STANDS_FOR = { '.js': ['.ts', '.tsx', '.js', '.jsx'], '.jsx': ['.tsx', '.ts', '.jsx', '.js'], '.mjs': ['.mts'], '.cjs': ['.cts'] };
const OWN_ENDINGS = ['.ts', '.tsx', '.jsx', '.js', '.json'];
const PACKAGE_ENDINGS = ['.js', '.json', '.ts', '.tsx', '.jsx'];

/** @param {string} specifier */
const isPath = (specifier) => /^(\.{0,2}\/|\.\.?$|file:)/.test(specifier);

/** @param {string} path */
const isInstalled = (path) => path.includes('/node_modules/');

/**
 * What the alias with the longest matching start makes of a specifier.
 * @type {(specifier: string, aliases: Aliases) => string[]}
 */
function aliased(specifier, aliases) {
  const exact = aliases.find(([pattern]) => pattern === specifier);
  if (exact) return exact[1];
  const matches = aliases.flatMap(([pattern, targets]) => {
    const [start, end] = pattern.split('*');
    if (end === undefined || !specifier.startsWith(start) || !specifier.endsWith(end)) return [];
    const middle = specifier.slice(start.length, specifier.length - end.length);
    return [{ length: start.length, targets: targets.map((target) => target.replace('*', () => middle)) }];
  });
  return matches.sort((one, other) => other.length - one.length)[0]?.targets ?? [];
}

/**
 * `name` with each ending that it may stand for, in the order to try them.
 * @type {(name: string, prefersTypeScript: boolean) => string[]}
 */
function spellings(name, prefersTypeScript) {
  const [, path, query] = /** @type {string[]} */ (/^([^?]*)(.*)$/s.exec(name));
  const ending = /\.\w+$/.exec(path)?.[0] ?? '';
  const typed = (STANDS_FOR[ending] ?? []).map((other) => path.slice(0, -ending.length) + other);
  const endings = prefersTypeScript ? OWN_ENDINGS : PACKAGE_ENDINGS;
  const asFile = /(^|\/)\.{0,2}$/.test(path) ? [] : [...(prefersTypeScript ? typed : []), path, ...typed, ...endings.map((each) => path + each)];
  const asFolder = endings.map((each) => `${path.replace(/\/$/, '')}/index${each}`);
  return [...new Set([...asFile, ...asFolder, path])].map((each) => each + query);
}

/**
 * What `find` makes of the first spelling of `specifier` that it knows.
 * @param {string} specifier
 * @param {string} parent The importing file.
 * @param {Aliases} aliases With absolute targets.
 * @param {(specifier: string) => string} find Throws for one that it does not know.
 * @returns {string | undefined}
 */
function findAsTsx(specifier, parent, aliases, find) {
  const isOwn = !isInstalled(parent);
  const names = isOwn && !isPath(specifier) ? [...aliased(specifier, aliases), specifier] : [specifier];
  const waiting = new Set(names.flatMap((name) => (PACKAGE_NAME.test(name) ? name : spellings(name, isOwn && isPath(name)))));
  for (const name of waiting) {
    try {
      return find(name);
    } catch (error) {
      // `exports` and `imports` may lead to a name that needs another ending too.
      const missing = isPath(name) ? undefined : /^Cannot find module '(\/[^']+)'/.exec(/** @type {Error} */ (error).message)?.[1];
      if (missing && name === specifier) spellings(missing, !isInstalled(missing)).forEach((each) => waiting.add(each));
    }
  }
  return undefined;
}

module.exports = { TYPESCRIPT, findAsTsx, isInstalled, isPath, spellings };
