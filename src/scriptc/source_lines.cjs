'use strict';
// Preloaded into scriptc, so that traces and `procstate why` can name lines of compiled code.
//
// Around each call that makes a listener, timer, child or socket, or that exits, the program stores
// "FILE:LINE" in the variable `adapter_site`, and then clears it.

const { registerHooks } = require('node:module');

/** @typedef {{ file: string, start: number }} Location */
/** @typedef {{ loc?: Location, callee?: string }} IrNode */
/** @typedef {{ functions: { name: string, loc: Location }[] }} IrModule */
/** @typedef {(module: IrModule, ...options: unknown[]) => string} Emit */
/** @typedef {{ store: (site?: string) => string, finish: (text: string) => string }} Language */

const NOTED = [
  'set_timeout(_handle)?', 'set_interval', 'tp_set_timeout', 'signal_on', 'process_(on_\\w+|exit|set_exit_code|kill\\w*)',
  'spawn(_opts)?', 'fork', 'exec_file\\w*', 'net_(listen|connect)\\w*', 'https?_request\\w*', 'tls_connect\\w*', 'fetch_static',
  'dgram_create', 'fs_watch\\w*',
];
const NOTED_CALL = new RegExp(`\\bscr_(${NOTED.join('|')})\\(`);
/** Matches a call of a runtime function for which a program gets the adapter. */
const NEEDS_ADAPTER = new RegExp(`\\b(${process.env.PROCSTATE_ADAPTER_FUNCTIONS})\\(`);
const STORE = /^ *(store ptr \S+, ptr @adapter_site|adapter_site = ).*\n/gm;
const COMPILED_CALL = /\bsc_f_\w+\(/;
/** The rewriter's stand-in for `process`. Its callers are noted, and its own lines are not. */
const EMITTER = /\/\.procstate\/emitter\.mts$/;

/** @type {{ position: (location: Location) => { file: string, line: number } | null }} */
let lines;
/** @type {Set<string | undefined>} */
let emitterFunctions;
/** The innermost expression that is being written. @type {IrNode | undefined} */
let current;
/** Each site of the module, with its number. @type {Map<string, number>} */
const sites = new Map();

/** @type {(site: string, escape: (byte: number) => string) => string} */
const escaped = (site, escape) => Array.from(Buffer.from(site), escape).join('');

/** The variable is weak, as the program may be linked with no adapter. @type {Record<string, Language>} */
const LANGUAGES = {
  llvm: {
    store: (site) => `store ptr ${site ? `@adapter_site.${numberOf(site)}` : 'null'}, ptr @adapter_site`,
    finish: (text) => [text, '@adapter_site = weak hidden global ptr null', ...sites.entries().map(([site, number]) => {
      const bytes = escaped(`${site}\0`, (byte) => `\\${byte.toString(16).padStart(2, '0')}`);
      return `@adapter_site.${number} = private constant [${bytes.length / 3} x i8] c"${bytes}"`;
    }), ''].join('\n'),
  },
  c: {
    store: (site) => `adapter_site = ${site ? `"${escaped(site, (byte) => `\\${byte.toString(8).padStart(3, '0')}`)}"` : '0'};`,
    finish: (text) => `__attribute__((weak)) const char *adapter_site;\n${text}`,
  },
};

/** @param {string} site */
function numberOf(site) {
  if (!sites.has(site)) sites.set(site, sites.size);
  return sites.get(site);
}

/** @param {string} text A line of output. */
function siteOf(text) {
  if (!current?.loc || !(emitterFunctions.has(current.callee) ? COMPILED_CALL : NOTED_CALL).test(text)) return undefined;
  const position = EMITTER.test(current.loc.file) ? null : lines.position(current.loc);
  return position ? `${position.file}:${position.line}` : undefined;
}

/**
 * @param {string} language
 * @param {any} Emitter The class that walks the expressions.
 * @param {any} Writer The class that takes the lines.
 * @param {Emit} emit
 * @returns {Emit}
 */
function noting(language, Emitter, Writer, emit) {
  const [{ store, finish }, { emitExpr }, { line }] = [LANGUAGES[language], Emitter.prototype, Writer.prototype];
  Emitter.prototype.emitExpr = function emitTracked(/** @type {IrNode} */ expression) {
    const outer = current;
    current = expression;
    try {
      return emitExpr.call(this, expression);
    } finally {
      current = outer;
    }
  };
  Writer.prototype.line = function lineWithSite(/** @type {string} */ text) {
    // A line of C that opens a block has no place after it for the clearing.
    const site = text.endsWith('{') ? undefined : siteOf(text);
    for (const each of site ? [store(site), text, store()] : [text]) line.call(this, each);
  };
  return (module, ...options) => {
    emitterFunctions = new Set(module.functions.filter(({ loc }) => EMITTER.test(loc.file)).map(({ name }) => name));
    const text = emit(module, ...options);
    // Any other program stays exactly what scriptc makes of it.
    return NEEDS_ADAPTER.test(text) ? finish(text) : text.replace(STORE, '');
  };
}

/** @type {Record<string, (source: string) => string>} */
const EDITS = {
  '/backend/llvm/emitter.js': (source) => `${source}\nemitLlvmModule = procstateNoting('llvm', LlEmitter, BlockBuilder, emitLlvmModule);`,
  '/backend/c/c-emitter.js': (source) => `${source}\nemitCModule = procstateNoting('c', CEmitter, CEmitter, emitCModule);`,
  '/compiler/dist/index.js': (source) => `${source.replace('sourceTexts = fe.sourceTexts();', '$& procstateLines(new ProcstateLines(sourceTexts));')}
import { SourceLocations as ProcstateLines } from './backend/source-locations.js';`,
};

Object.assign(globalThis, { procstateNoting: noting, procstateLines: (/** @type {typeof lines} */ given) => { lines = given; } });
registerHooks({
  load(url, context, next) {
    const loaded = next(url, context);
    const [, edit] = Object.entries(EDITS).find(([path]) => url.endsWith(path)) ?? [];
    return edit ? { ...loaded, source: edit(String(loaded.source)) } : loaded;
  },
});
