// What scriptc reads: the program's files where they are, with our settings and Node's types. Nothing
// is written to the project, and it needs no `tsconfig.json` or `@types/node`.
import { dirname, join } from "node:path";
import { load, loadProgram } from "./compiler.mjs";
import { request } from "./request.mjs";

const { fallbackDtsPath, isNodeTypesPath } = await load("frontend/dts-paths.js");
const { setProjectPathMappings } = await load("frontend/resolve.js");
const { registerWorkspacePackage } = await load("frontend/workspace-registry.js");

export const SUPPLIED = join(import.meta.dirname, "../supplied");
export const ISLAND = join(import.meta.dirname, "../../scriptc/island/island.ts");
const OWN_SPECIFIERS = { "#island": [ISLAND] };
/** The project's own settings count only for how a specifier finds its file. */
const KEPT_OPTIONS = ["target", "module", "moduleResolution", "moduleDetection", "lib", "allowImportingTsExtensions", "allowJs", "checkJs", "resolveJsonModule", "noEmit"];
/** TypeScript's errors for a package with no types, and for its callbacks' parameters. Those values stay Node's. */
const UNTYPED = [7006, 7016, 7031];

/** The text that scriptc gets in place of a file's own. @type {Map<string, string>} */
export const rewritten = new Map();

/** @param {string} file */
export const isOurs = (file) => file.startsWith(`${SUPPLIED}/`) || file === ISLAND;

/** @type {(text: string, path: string) => string} */
export function asRead(text, path) {
  // Node skips a byte order mark everywhere, and scriptc only in sources.
  const clean = rewritten.get(path) ?? text.replace(/^\uFEFF/, "");
  // A rewritten file has imports, which scriptc does not allow in CommonJS.
  return path.endsWith("/package.json") && !path.includes("/node_modules/") ? clean.replace(/("type"\s*:\s*)"commonjs"/, '$1"module"') : clean;
}

/** @type {(roots: string[], options: any) => [string[], object]} */
export function withOurSettings(roots, options) {
  const own = roots.filter((root) => root !== fallbackDtsPath() && !isNodeTypesPath(root));
  return [[...own, join(request.nodeTypes, "index.d.ts")], {
    ...Object.fromEntries(KEPT_OPTIONS.map((name) => [name, options[name]])),
    strict: true,
    skipLibCheck: true,
    allowSyntheticDefaultImports: true,
    types: [],
    typeRoots: [dirname(request.nodeTypes)],
    paths: OWN_SPECIFIERS,
  }];
}

/** @param {{ fileName: string }} file */
const isCompiled = ({ fileName }) => request.modules.includes(fileName) || isOurs(fileName);

/** The type errors that matter: those in what is compiled.
 * @param {any} program @param {(file: any) => { code: number }[]} errorsIn */
export function typeErrors(program, errorsIn) {
  const files = program.getSourceFileNames().filter((/** @type {string} */ fileName) => isCompiled({ fileName }));
  return files.flatMap((/** @type {string} */ fileName) => errorsIn({ fileName })).filter((/** @type {any} */ { code }) => !UNTYPED.includes(code));
}

/** Reads the program, as rewritten so far. The caller disposes of the result. */
export function readProgram() {
  const loaded = loadProgram(request.entry);
  if (request.mode === "Stock") return loaded;
  loaded.configDiags.length = 0;
  setProjectPathMappings(OWN_SPECIFIERS);
  return loaded;
}

/** Has scriptc take the modules that `import()` leads to for a package's declarations, and so leave them to Node.
 * @param {any[]} files */
export function leaveToNode(files) {
  for (const file of files) {
    Object.defineProperty(file, "isDeclarationFile", { value: true });
    registerWorkspacePackage(file.fileName, file.fileName);
  }
}
