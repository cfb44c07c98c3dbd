// What scriptc reads: the program's files where they are, with our settings and Node's types. Nothing
// is written to the project, and it needs no `tsconfig.json` or `@types/node`.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { load, ts } from "./compiler.mjs";
import { request } from "./request.mjs";

const { ambientDtsPath, overridesDtsPath } = await load("frontend/dts-paths.js");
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

/** @param {string} file */
export const isOurs = (file) => file.startsWith(`${SUPPLIED}/`) || file === ISLAND;

/** A `package.json` as scriptc is to see it. It skips no byte order mark there, and allows no import in CommonJS, which a
 * rewritten file has. @param {string} text */
export const asManifest = (text) => text.replace(/^\uFEFF/, "").replace(/("type"\s*:\s*)"commonjs"/, '$1"module"');

/** Four fifths of Node's types are comments. @param {string} path */
function readFile(path) {
  return path.startsWith(`${request.nodeTypes}/`) && path.endsWith(".d.ts") ? readFileSync(path, "utf8").replace(/^ *\/\*\*[^]*?\*\/\n/gm, "") : undefined;
}

/** One type checker serves both readings, so that it parses the library's types once. */
export const host = new ts.Ts7Host({ cwd: dirname(request.entry), fsShadow: { readFile, hideFile: () => false } });

/** @param {{ fileName: string }} file */
const isCompiled = ({ fileName }) => request.modules.includes(fileName) || isOurs(fileName);

/** The type errors that matter: those in what is compiled.
 * @param {any} program @param {(file: any) => { code: number }[]} errorsIn */
export function typeErrors(program, errorsIn) {
  const files = program.getSourceFileNames().filter((/** @type {string} */ fileName) => isCompiled({ fileName }));
  return files.flatMap((/** @type {string} */ fileName) => errorsIn({ fileName })).filter((/** @type {any} */ { code }) => !UNTYPED.includes(code));
}

/** Reads these modules, for their types. @param {string[]} roots @param {string[]} [stricter] scriptc's changes to the library's types. */
export function readTypes(roots, stricter = [overridesDtsPath()]) {
  return host.createProgram([...roots, ambientDtsPath(), join(request.nodeTypes, "index.d.ts"), ...stricter], SETTINGS);
}

/** The program in the form that scriptc lowers. @param {any} asWritten @param {Map<string, string>} rewritten The new text of each file that has one. */
export async function readForLowering(asWritten, rewritten) {
  const { forkTargetPaths } = await load("frontend/fork-target.js");
  const { setProjectPathMappings, setProjectRealm } = await load("frontend/resolve.js");
  setProjectRealm(request.entry);
  setProjectPathMappings(OWN_SPECIFIERS);
  const roots = [request.entry, ...forkTargetPaths(asWritten, request.modules.map((name) => asWritten.getSourceFile(name)))];
  for (const [name, text] of rewritten) host.addVirtualFile(name, text);
  host.api.updateSnapshot({ fileChanges: { changed: [...rewritten.keys()] } });
  const program = readTypes(roots);
  // scriptc would fetch every file's syntax from the checker, only to pass over the declarations.
  const sources = program.getSourceFileNames().filter((/** @type {string} */ name) => !/\.d\.[cm]?ts$/.test(name));
  program.sourceFilesCache = sources.map((/** @type {string} */ name) => program.getSourceFile(name));
  const empty = { moduleOrder: [], configDiags: [], externalTypes: new Map(), externalTypeSpecifiersByFile: new Map() };
  return { ...empty, program, entry: program.getSourceFile(request.entry), projectWorld: () => readTypes(roots, []) };
}

/** Has scriptc take the modules that `import()` leads to for a package's declarations, and so leave them to Node.
 * @param {any[]} files */
export function leaveToNode(files) {
  for (const file of files) {
    Object.defineProperty(file, "isDeclarationFile", { value: true });
    registerWorkspacePackage(file.fileName, file.fileName);
  }
}
