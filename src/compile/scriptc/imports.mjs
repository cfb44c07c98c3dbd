// scriptc would resolve each package itself, and embed its source for an engine of its own. With this, an
// import compiles to a key that says who asked for what. `in_binary/compiled_imports.cjs` gives that to Node.
import { realpathSync } from "node:fs";
import { dirname, relative } from "node:path";
import { ts } from "./compiler.mjs";
import { request } from "./request.mjs";

/** @type {(graph: any, how: string, importer: string, specifier: string) => string} */
export function keyOf(graph, how, importer, specifier) {
  // Only with an embedded module does the program keep its variables for the callbacks that packages hold.
  graph.modules.set("", { key: "", source: "", format: "esm" });
  return JSON.stringify([how, relative(dirname(request.entry), realpathSync(importer)), specifier]);
}

/** What an import leads to. All that a package with no types exports leads to one symbol, so there it is the last import on the way.
 * @param {any} checker @param {(symbol: any) => any} own @param {any} symbol @returns {any} */
export function importedSymbol(checker, own, symbol) {
  const target = own(symbol);
  if (checker.declarationsOf(target).some((/** @type {any} */ node) => !ts.isModuleDeclaration(node) || node.body)) return target;
  const next = checker.raw.getImmediateAliasedSymbol(symbol);
  return next && next !== target && next.flags & ts.SymbolFlags.Alias ? importedSymbol(checker, own, next) : symbol;
}
