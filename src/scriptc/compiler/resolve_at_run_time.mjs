// scriptc would resolve each package itself and embed its source for an engine of its own, and it refuses
// those that need more of Node than that engine has. With this, an import compiles to a key that says who
// asked for what. `bootstrap-js/compiled_imports.cjs` gives that to Node when the program runs.
import { realpathSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { NpmGraphBuilder } from './compiler.mjs';

const base = dirname(process.env.PROCSTATE_ENTRY ?? '');

/** @type {(how: string, importer: string, specifier: string) => string} */
const keyOf = (how, importer, specifier) => JSON.stringify([how, relative(base, realpathSync(importer)), specifier]);

/** @type {Record<string, (importer: string, specifier: string) => unknown>} */
const methods = {
  addImport() {},
  entryOf: (importer, specifier) => keyOf('import', importer, specifier),
  addFileImport: (importer, specifier) => keyOf('import', importer, specifier),
  addDynamicImport: (importer, specifier) => ({ kind: 'module', key: keyOf('import', importer, specifier) }),
  addRequire: (importer, specifier) => keyOf('require', importer, specifier),
};
Object.assign(NpmGraphBuilder.prototype, methods);
