// scriptc would resolve each package itself and embed its source for an engine of its own, and it refuses
// those that need more of Node than that engine has. With this, an import compiles to a key that says who
// asked for what. `bootstrap-js/compiled_imports.cjs` gives that to Node when the program runs.
import { realpathSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { NpmGraphBuilder } from './compiler.mjs';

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
