'use strict';
// Works out the paths that a module puts together, such as `join(import.meta.dirname, "views")`.
// A wrong guess only adds a file to a bundle, so scopes are not told apart.

const { dirname, join, resolve } = require('node:path');
const { scopeOf } = require('./projects.cjs');
const { request } = require('./tools.cjs');

/** Stands for a part that only the running program knows. */
const UNKNOWN = '*';
/** Stands for a value from another module, which may be a folder of the project. */
const IMPORTED = '\0';
/** Starts a path that is made from the module's own. Any other that starts at the root is the machine's. */
const OWN = '\x01';
const MAX_DEPTH = 40;

const SAME_PATH = ['fileURLToPath', 'pathToFileURL', 'normalize', 'realpathSync', 'String'];
const READS_FILE = /^(readFile|createReadStream|open|copyFile)/;

/** The last name in `a.b.name`. @param {any} node @returns {string} */
const nameOf = (node) => node?.name ?? node?.property?.name ?? '';

class PathFinder {
  /** @type {Map<string, any>} What each variable starts as. */
  #values = new Map();
  /** @type {Set<string>} */
  #imported = new Set();
  /** @type {Map<any, string>} */
  #texts = new Map();
  /** @type {Set<any>} The nodes that are only a part of a longer path. */
  #parts = new Set();

  /** @param {string} file @param {import('./syntax.cjs').Place[]} places */
  constructor(file, places) {
    this.file = file;
    this.places = places;
    for (const { node } of places) {
      if (node.type === 'VariableDeclarator' && node.id.name && node.init) this.#values.set(node.id.name, node.init);
      if (/^Import\w*Specifier$/.test(node.type)) this.#imported.add(node.local.name);
    }
  }

  /** @param {any} callee */
  isRequire(callee) {
    const made = this.#values.get(callee.name) ?? callee;
    return callee.name === 'require' || (made.type === 'CallExpression' && nameOf(made.callee) === 'createRequire');
  }

  /** @type {(node: any, depth: number) => string} */
  #textOf(node, depth) {
    if (!node || depth > MAX_DEPTH) return UNKNOWN;
    if (!this.#texts.has(node)) {
      // A variable may be made from itself.
      this.#texts.set(node, UNKNOWN);
      this.#texts.set(node, this.#workOut(node, depth + 1).slice(0, 4096));
    }
    return this.#texts.get(node) ?? UNKNOWN;
  }

  /** @type {(node: any, depth: number) => string} */
  #workOut(node, depth) {
    const part = (/** @type {any} */ each) => (this.#parts.add(each), this.#textOf(each, depth));
    switch (node.type) {
      case 'Literal':
        return typeof node.value === 'string' ? node.value : UNKNOWN;
      case 'TemplateLiteral':
        return node.quasis.map((/** @type {any} */ { value, tail }, /** @type {number} */ place) => value.cooked + (tail ? '' : part(node.expressions[place]))).join('');
      case 'BinaryExpression':
        return node.operator === '+' ? part(node.left) + part(node.right) : UNKNOWN;
      case 'TSAsExpression':
      case 'TSNonNullExpression':
        return part(node.expression);
      case 'Identifier':
        if (this.#values.has(node.name)) return this.#textOf(this.#values.get(node.name), depth);
        if (this.#imported.has(node.name)) return IMPORTED;
        if (node.name === '__dirname') return OWN + dirname(this.file);
        return node.name === '__filename' ? OWN + this.file : UNKNOWN;
      case 'MemberExpression':
        if (node.object.type !== 'MetaProperty') return ['href', 'pathname'].includes(nameOf(node)) ? part(node.object) : UNKNOWN;
        return OWN + (nameOf(node) === 'dirname' ? dirname(this.file) : this.file);
      case 'NewExpression': {
        if (nameOf(node.callee) !== 'URL') return UNKNOWN;
        const [address, base] = node.arguments.map(part);
        return base?.startsWith(OWN) && !/^\/|:/.test(address) ? base.replace(/[^/]*$/, '') + address : (address ?? UNKNOWN);
      }
      case 'CallExpression':
        return this.#resultOf(nameOf(node.callee), () => node.arguments.map(part));
      default:
        return UNKNOWN;
    }
  }

  /** @type {(name: string, given: () => string[]) => string} */
  #resultOf(name, given) {
    if (SAME_PATH.includes(name)) return given()[0] ?? UNKNOWN;
    if (!['join', 'resolve', 'dirname'].includes(name)) return UNKNOWN;
    const [first = UNKNOWN, ...rest] = given();
    if (name === 'dirname') return first.startsWith(OWN) ? OWN + dirname(resolve(first.slice(1))) : UNKNOWN;
    return [first, ...rest].join('/');
  }

  /** @param {(node: any) => boolean} counts */
  paths(counts) {
    const folder = dirname(this.file);
    const base = dirname(request.entry);
    const wholes = this.places.flatMap(({ node, parent, declares }) => {
      const text = declares || !counts(node) ? UNKNOWN : this.#textOf(node, 0);
      const isOnlyItsName = text === OWN + this.file && !READS_FILE.test(nameOf(parent?.callee));
      // A part counts only if it is a path by itself, as in `join(root, "./views")`.
      return isOnlyItsName || (this.#parts.has(node) && node.type !== 'Literal') ? [] : [text];
    });
    const paths = wholes.flatMap((text) => {
      if (text.startsWith(`${IMPORTED}/`)) return [folder, base, scopeOf(folder) ?? base].map((start) => join(start, text.slice(1)));
      // `#island` finds modules from the main module's folder.
      if (/^\.\.?\//.test(text)) return [resolve(folder, text), resolve(base, text)];
      return text.startsWith(OWN) ? [resolve(text.slice(1))] : [];
    });
    return [...new Set(paths.map((path) => path.replaceAll(IMPORTED, UNKNOWN)))];
  }
}

module.exports = { PathFinder };
