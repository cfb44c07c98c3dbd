// Every change to scriptc's compiler. They reach into its private parts, so they fit one version only.
//
// `PATCHES` replaces methods. There are four more: `patchReading` below replaces an import, `loadLowering` in `compiler.mjs`
// exports a class, and `sources.mjs` sets a program's list of files, and which are declarations.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { isNativeCall, nativeCall, nativeCallInC } from "../supplied/native_calls.mjs";
import { load, Lowerer, ts } from "./compiler.mjs";
import { givenToNode, literalInNode } from "./crossings.mjs";
import { importedSymbol, keyOf } from "./imports.mjs";
import { asJson } from "./json_arguments.mjs";
import { LANGUAGES, tracked, writeWithSite } from "./source_lines.mjs";
import { asManifest, typeErrors } from "./sources.mjs";

const { CEmitter } = await load("backend/c/c-emitter.js");
const { BlockBuilder } = await load("backend/llvm/blocks.js");
const { LlEmitter } = await load("backend/llvm/emitter.js");
const { NpmGraphBuilder } = await load("frontend/npm.js");

/**
 * @typedef {object} Patch
 * @property {any} on The class.
 * @property {string} method
 * @property {string} why
 * @property {(self: any, own: (...args: any[]) => any, ...args: any[]) => unknown} run `own` is the method that it replaces.
 */

/** @type {Patch[]} */
const PATCHES = [
  {
    on: ts.Ts7Program, method: "getSemanticDiagnostics", why: "what runs in Node needs no types",
    run: (program, own) => typeErrors(program, own),
  },
  {
    on: ts.CheckerFacade, method: "getAliasedSymbol", why: "the imports of a package with no types would share one variable",
    run: importedSymbol,
  },
  { on: NpmGraphBuilder, method: "addImport", why: "no package is embedded", run: () => {} },
  {
    on: NpmGraphBuilder, method: "entryOf", why: "Node resolves an import when the program runs",
    run: (graph, _, importer, specifier) => keyOf(graph, "import", importer, specifier),
  },
  {
    on: NpmGraphBuilder, method: "addDynamicImport", why: "the same, for import()",
    run: (graph, _, importer, specifier) => ({ kind: "module", key: keyOf(graph, "import", importer, specifier) }),
  },
  {
    on: NpmGraphBuilder, method: "addRequire", why: "the same, for createRequire",
    run: (graph, _, importer, specifier) => keyOf(graph, "require", importer, specifier),
  },
  {
    on: Lowerer, method: "lowerCall", why: "the modules that we supply call the adapter, with values of any type",
    run: (lowerer, own, call, ...rest) => nativeCall(lowerer, call) ?? own(call, ...rest),
  },
  {
    on: Lowerer, method: "ownsFfiCall", why: "such a call would be taken for one of a function that does not exist",
    run: (_, own, call) => isNativeCall(call) || own(call),
  },
  {
    on: Lowerer, method: "coerceToExpected", why: "any plain data may be an argument of a call by name",
    run: (lowerer, own, value, expected) => asJson(lowerer, value, expected) ?? own(value, expected),
  },
  {
    on: Lowerer, method: "jsvalIn", why: "a function would go to Node without its name and source",
    run: givenToNode,
  },
  {
    on: Lowerer, method: "lowerExpr", why: "a literal would go to Node as JSON",
    run: (lowerer, own, node) => literalInNode(lowerer, node) ?? own(node),
  },
  { on: LlEmitter, method: "emitExpr", why: "traces name the lines of compiled code", run: (_, own, expression) => tracked(own, expression) },
  { on: BlockBuilder, method: "line", why: "the same", run: (_, own, text) => writeWithSite(LANGUAGES.llvm, own, text) },
  {
    on: CEmitter, method: "emitExpr", why: "the same in the C back end, which must also be taught the adapter's functions",
    run: (emitter, own, expression) => tracked((each) => nativeCallInC(emitter, each) ?? own(each), expression),
  },
  { on: CEmitter, method: "line", why: "the same", run: (_, own, text) => writeWithSite(LANGUAGES.c, own, text) },
];

/** scriptc's own import of `readFileSync`, so that it takes every `package.json` that Node does. */
function patchReading() {
  const { readFileSync } = fs;
  /** @type {(path: any, options: any) => unknown} */
  const read = (path, options) => {
    /** @type {unknown} */
    const text = readFileSync(path, options);
    return typeof text === "string" && `${path}`.endsWith("/package.json") ? asManifest(text) : text;
  };
  Object.assign(fs, { readFileSync: read });
  syncBuiltinESMExports();
  Object.assign(fs, { readFileSync });
}

export function applyPatches() {
  patchReading();
  for (const { on, method, run } of PATCHES) {
    const own = on.prototype[method];
    on.prototype[method] = function patched(/** @type {unknown[]} */ ...args) {
      return run(this, own.bind(this), ...args);
    };
  }
}
