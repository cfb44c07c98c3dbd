// What scriptc reads: the program's files where they are, with our settings and Node's types. Nothing
// is written to the project, and it needs no `tsconfig.json` or `@types/node`.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { load, loadProgram, ts } from "./compiler.mjs";
import { request } from "./request.mjs";

const { ambientDtsPath, fallbackDtsPath, isNodeTypesPath, overridesDtsPath } = await load("frontend/dts-paths.js");
const { registerWorkspacePackage } = await load("frontend/workspace-registry.js");

export const SUPPLIED = join(import.meta.dirname, "../supplied");
export const ISLAND = join(import.meta.dirname, "../../scriptc/island/island.ts");
const OWN_SPECIFIERS = { "#island": [ISLAND], "@scriptc/node": [join(SUPPLIED, "calls.mts")] };
/** No setting of the project's counts: Node has none either. */
const SETTINGS = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  lib: ["lib.es2025.d.ts", "lib.esnext.disposable.d.ts"],
  ...Object.fromEntries(["allowImportingTsExtensions", "allowJs", "checkJs", "noEmit", "resolveJsonModule", "skipLibCheck", "strict"].map((name) => [name, true])),
  types: [],
  typeRoots: [dirname(request.nodeTypes)],
  paths: OWN_SPECIFIERS,
};
/** TypeScript's errors for a package with no types, and for its callbacks' parameters. Those values stay Node's. */
const UNTYPED = [7006, 7016, 7031];

/** The text that scriptc gets in place of a file's own. @type {Map<string, string>} */
export const rewritten = new Map();

/** @param {string} file */
export const isOurs = (file) => file.startsWith(`${SUPPLIED}/`) || file === ISLAND;

/** @type {(text: string, path: string) => string} */
export function asRead(text, path) {
  // Four fifths of Node's types are comments.
  if (path.startsWith(`${request.nodeTypes}/`)) return text.replace(/^ *\/\*\*[^]*?\*\/\n/gm, "");
  // Node skips a byte order mark everywhere, and scriptc only in sources.
  const clean = rewritten.get(path) ?? text.replace(/^\uFEFF/, "");
  // A rewritten file has imports, which scriptc does not allow in CommonJS.
  return path.endsWith("/package.json") && !path.includes("/node_modules/") ? clean.replace(/("type"\s*:\s*)"commonjs"/, '$1"module"') : clean;
}

/** @type {(roots: string[]) => [string[], object]} */
export function withOurSettings(roots) {
  const own = roots.filter((root) => root !== fallbackDtsPath() && !isNodeTypesPath(root));
  return [[...own, join(request.nodeTypes, "index.d.ts")], SETTINGS];
}

/** @param {{ fileName: string }} file */
const isCompiled = ({ fileName }) => request.modules.includes(fileName) || isOurs(fileName);

/** The type errors that matter: those in what is compiled.
 * @param {any} program @param {(file: any) => { code: number }[]} errorsIn */
export function typeErrors(program, errorsIn) {
  const files = program.getSourceFileNames().filter((/** @type {string} */ fileName) => isCompiled({ fileName }));
  return files.flatMap((/** @type {string} */ fileName) => errorsIn({ fileName })).filter((/** @type {any} */ { code }) => !UNTYPED.includes(code));
}

/** Reads these modules as they are written, for their types. The caller disposes of the result. @param {string[]} [modules] */
export function readTypes(modules = request.modules) {
  const readFile = (/** @type {string} */ path) => (/\.ts$/.test(path) && path.startsWith(request.nodeTypes) ? asRead(readFileSync(path, "utf8"), path) : undefined);
  const host = new ts.Ts7Host({ cwd: dirname(request.entry), fsShadow: { readFile, hideFile: () => false } });
  return { program: host.createProgram(...withOurSettings([...modules, ambientDtsPath(), overridesDtsPath()])), dispose: () => host.close() };
}

/** Has scriptc read the program, as it is rewritten. The caller disposes of the result. @returns {Promise<any>} */
export async function readForLowering() {
  const { setProjectPathMappings } = await load("frontend/resolve.js");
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
