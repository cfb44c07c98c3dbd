// scriptc would resolve each package itself and embed its source for an engine of its own, and it refuses
// those that need more of Node than that engine has. With this, an import compiles to a key that says who
// asked for what. `src/compile/in_binary/compiled_imports.cjs` gives that to Node when the program runs.
import { realpathSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { lowerFirst, NpmGraphBuilder, ts } from './compiler.mjs';

const base = dirname(process.env.PROCSTATE_ENTRY ?? '');

/** @type {(graph: any, how: string, importer: string, specifier: string) => string} */
function keyOf(graph, how, importer, specifier) {
  // Only with an embedded module does the program keep its variables for the callbacks that packages hold.
  graph.modules.set('', { key: '', source: '', format: 'esm' });
  return JSON.stringify([how, relative(base, realpathSync(importer)), specifier]);
}

/** @type {Record<string, (importer: string, specifier: string) => unknown>} */
const methods = {
  addImport() {},
  entryOf(importer, specifier) {
    return keyOf(this, 'import', importer, specifier);
  },
  addFileImport(importer, specifier) {
    return keyOf(this, 'import', importer, specifier);
  },
  addDynamicImport(importer, specifier) {
    return { kind: 'module', key: keyOf(this, 'import', importer, specifier) };
  },
  addRequire(importer, specifier) {
    return keyOf(this, 'require', importer, specifier);
  },
};
Object.assign(NpmGraphBuilder.prototype, methods);

// scriptc keeps one variable for each symbol that an import leads to. All that a package with no types
// exports leads to the same symbol, so there the last import on the way stands in for it.
lowerFirst('collectNpmImports', ({ checker }) => {
  checker.getAliasedSymbol = (/** @type {any} */ symbol) => {
    const target = Object.getPrototypeOf(checker).getAliasedSymbol.call(checker, symbol);
    const hasTypes = checker.declarationsOf(target).some((/** @type {any} */ node) => !ts.isModuleDeclaration(node) || node.body);
    if (hasTypes) return target;
    const next = checker.raw.getImmediateAliasedSymbol(symbol);
    return next && next !== target && next.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(next) : symbol;
  };
  return undefined;
});
