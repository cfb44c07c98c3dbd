'use strict';
// Reads the modules that a built binary carries: a line of JSON from `link.rs`, a line of JSON from
// `graph/store.cjs`, and then the sources and the compiled code that the second line points to.

const { Buffer } = require('buffer');
const { dirname, resolve } = require('path');
const { fileURLToPath, pathToFileURL } = require('url');
const { stampOf } = require('./stamps.cjs');

/** @type {(id: string) => any} */
const requireInternal = require;
const { internalBinding } = requireInternal('internal/bootstrap/realm');
const files = internalBinding('fs');
const zlib = internalBinding('zlib');

/** @typedef {[start: number, end: number, checksum: number]} Span */
/** @typedef {[target: string, ...watched: number[]]} Edge It holds while the watched paths are as they were. */
/**
 * @typedef {object} Stored
 * @property {'module' | 'commonjs' | 'json'} format
 * @property {number} [checksum] Of the file. An own module has none, as its file is never read.
 * @property {number} [scope] The watched package.json that decided its format.
 * @property {Span} [source] What to run, unless that is the file as it is.
 * @property {Span} [code] V8's code for that.
 * @property {Record<string, Edge>} [import]
 * @property {Record<string, Edge>} [require]
 */
/**
 * @typedef {object} Table
 * @property {string} node The version that compiled the code.
 * @property {string} root The folder that holds every module, from the main module's.
 * @property {boolean} isEmpty Whether Node's loader needs nothing of it.
 * @property {boolean} usesTsx
 * @property {string[]} suppliesCalls Those of `#island` and `@scriptc/node` that the program imports.
 * @property {import('./tsx_names.cjs').Aliases} aliases From the root.
 * @property {Record<string, Span | undefined>} scripts V8's code for procstate's own scripts.
 * @property {Record<string, Stored>} modules By their paths from the root.
 */
/**
 * @typedef {object} Settings
 * @property {string} mainFile From the binary's folder.
 * @property {[path: string, stamp: number][]} [watched] A bundle has none, as it moves and changes only as a whole.
 */

/** What needs no escape in a URL. */
const PLAIN = /^[\w/.@+-]*$/;

class StoredModules {
  /** @type {boolean[]} By their places in `watched`. */
  #unchanged = [];
  /** @type {Map<string, string>} */
  #pathsByUrl = new Map();

  /** @param {ArrayBuffer} carried */
  constructor(carried) {
    const bytes = Buffer.from(carried);
    const first = bytes.indexOf(10);
    const second = bytes.indexOf(10, first + 1);
    /** @type {Settings} */
    this.settings = JSON.parse(bytes.toString('utf8', 0, first));
    /** @type {Table} */
    this.table = JSON.parse(bytes.toString('utf8', first, second));
    this.contents = bytes.subarray(second + 1);
    /** @type {string} */
    this.binary = files.readlink('/proc/self/exe', 'utf8').replace(/ \(deleted\)$/, '');
    this.mainFile = resolve(dirname(this.binary), this.settings.mainFile);
    this.root = resolve(dirname(this.mainFile), this.table.root).replace(/\/?$/, '/');
    // Code that was compiled before blurs coverage.
    this.usesCode = this.table.node === process.version && !process.env.NODE_V8_COVERAGE;
  }

  /** @param {string | null | undefined} path */
  at(path) {
    const name = path?.startsWith(this.root) ? path.slice(this.root.length) : '';
    return Object.hasOwn(this.table.modules, name) ? this.table.modules[name] : undefined;
  }

  /** Whether the binary has the module whatever is on the disk. @param {string} path */
  isOwn(path) {
    const stored = this.at(path);
    return stored !== undefined && stored.checksum === undefined;
  }

  /** @param {string} path */
  urlOf(path) {
    const url = PLAIN.test(path) ? `file://${path}` : pathToFileURL(path).href;
    this.#pathsByUrl.set(url, path);
    return url;
  }

  /** @param {string | undefined} url */
  pathOf(url) {
    if (!url?.startsWith('file:///')) return undefined;
    return this.#pathsByUrl.get(url) ?? (PLAIN.test(url.slice(7)) ? url.slice(7) : fileURLToPath(url));
  }

  /** @param {number | undefined} place */
  isUnchanged(place) {
    const { watched } = this.settings;
    if (place === undefined || watched === undefined) return true;
    return (this.#unchanged[place] ??= stampOf(watched[place][0]) === watched[place][1]);
  }

  /**
   * The file that the build found for a specifier, if Node would still find that one.
   * @type {(how: 'import' | 'require', specifier: string, parent: string | null | undefined) => string | undefined}
   */
  resolved(how, specifier, parent) {
    const edges = this.at(parent)?.[how];
    if (edges === undefined || !Object.hasOwn(edges, specifier)) return undefined;
    const edge = edges[specifier];
    for (let place = 1; place < edge.length; place++) {
      if (!this.isUnchanged(/** @type {number} */ (edge[place]))) return undefined;
    }
    return this.root + edge[0];
  }

  /** Nothing if they are damaged. @param {Span | undefined} span */
  bytesOf(span) {
    const bytes = span && this.contents.subarray(span[0], span[1]);
    return bytes && zlib.crc32(bytes, 0) === span[2] ? bytes : undefined;
  }

  /** @param {Span | undefined} span */
  codeOf(span) {
    return this.usesCode ? this.bytesOf(span) : undefined;
  }

  /**
   * The text to run, or nothing if the file is no longer what the build saw.
   * @type {(stored: Stored, path: string) => string | undefined}
   */
  sourceOf(stored, path) {
    if (stored.checksum === undefined) {
      const source = this.bytesOf(stored.source)?.toString();
      if (source === undefined) throw new Error(`${this.binary} is damaged where it holds ${path}. Build it again.`);
      return source;
    }
    let text;
    try {
      text = files.readFileUtf8(path, 0);
    } catch {
      return undefined;
    }
    if (zlib.crc32(text, 0) !== stored.checksum || !this.isUnchanged(stored.scope)) return undefined;
    return stored.source ? this.bytesOf(stored.source)?.toString() : text;
  }
}

module.exports = { StoredModules };
