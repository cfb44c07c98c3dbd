// Lets traces and `procstate why` name lines of compiled code.
//
// Around each call that makes a listener, timer, child or socket, or that exits, the program stores
// "FILE:LINE" in the variable `adapter_site`, and then clears it.
/** @import { Expression, IrModule, Place } from "./compiler.mjs" */
import { isOurs } from "./sources.mjs";

/** @typedef {{ store: (site?: string) => string, finish: (text: string) => string }} Language */

const NOTED = [
  "set_timeout(_handle)?", "set_interval", "tp_set_timeout", "signal_on", "process_(on_\\w+|exit|set_exit_code|kill\\w*)",
  "spawn(_opts)?", "fork", "exec_file\\w*", "net_(listen|connect)\\w*", "https?_request\\w*", "tls_connect\\w*", "fetch_static",
  "dgram_create", "fs_watch\\w*",
];
const NOTED_CALL = new RegExp(`\\bscr_(${NOTED.join("|")})\\(`);
const COMPILED_CALL = /\bsc_f_\w+\(/;

/** Unless this is set, nothing is noted. @type {((place: Place) => number | undefined) | undefined} */
let lineOf;
/** What we supply acts for its caller, so the caller's line is noted. @type {Set<string>} */
let suppliedFunctions = new Set();
/** The innermost expression that is being written. @type {Expression | undefined} */
let current;
/** Each site of the module, with its number. @type {Map<string, number>} */
const sites = new Map();

/** @type {(site: string, escape: (byte: number) => string) => string} */
const escaped = (site, escape) => Array.from(Buffer.from(site), escape).join("");

/** @type {Record<"llvm" | "c", Language>} */
export const LANGUAGES = {
  llvm: {
    store: (site) => `store ptr ${site ? `@adapter_site.${numberOf(site)}` : "null"}, ptr @adapter_site`,
    finish: (text) => [text, "@adapter_site = weak hidden global ptr null", ...sites.entries().map(([site, number]) => {
      const bytes = escaped(`${site}\0`, (byte) => `\\${byte.toString(16).padStart(2, "0")}`);
      return `@adapter_site.${number} = private constant [${bytes.length / 3} x i8] c"${bytes}"`;
    }), ""].join("\n"),
  },
  c: {
    store: (site) => `adapter_site = ${site ? `"${escaped(site, (byte) => `\\${byte.toString(8).padStart(3, "0")}`)}"` : "0"};`,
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
  if (!lineOf || !current?.loc || isOurs(current.loc.file)) return undefined;
  const line = (suppliedFunctions.has(current.callee) ? COMPILED_CALL : NOTED_CALL).test(text) ? lineOf(current.loc) : undefined;
  return line ? `${current.loc.file}:${line}` : undefined;
}

/** @type {(module: IrModule, lines: typeof lineOf) => void} */
export function noteLines(module, lines) {
  lineOf = lines;
  suppliedFunctions = new Set(module.functions.filter(({ loc }) => isOurs(loc.file)).map(({ name }) => name));
}

/** @type {(emit: (expression: Expression) => unknown, expression: Expression) => unknown} */
export function tracked(emit, expression) {
  const outer = current;
  current = expression;
  try {
    return emit(expression);
  } finally {
    current = outer;
  }
}

/** @type {(language: Language, write: (text: string) => void, text: string) => void} */
export function writeWithSite({ store }, write, text) {
  // A line of C that opens a block has no place after it for the clearing.
  const site = text.endsWith("{") ? undefined : siteOf(text);
  for (const each of site ? [store(site), text, store()] : [text]) write(each);
}
