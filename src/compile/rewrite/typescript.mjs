// TypeScript's parser. scriptc loads this same copy, so it costs a build nothing.
import { createRequire, enableCompileCache, findPackageJSON } from "node:module";
import { pathToFileURL } from "node:url";

enableCompileCache();
const compiler = findPackageJSON("@scriptc/compiler", pathToFileURL(process.argv[1])) ?? process.argv[1];

/** @type {typeof import("typescript")} */
export const ts = createRequire(compiler)("typescript5");
