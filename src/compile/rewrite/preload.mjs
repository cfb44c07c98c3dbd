// Runs in scriptc's process, and changes what the compiler reads while every file keeps its path.
//
// The folder PROCSTATE_OVERLAY lies over the root of the file system, and the program's own sources
// are rewritten as they are read.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { rewrite } from "./rewrite.mjs";

const overlay = process.env.PROCSTATE_OVERLAY ?? "";
/** @type {import("./rewrite.mjs").Settings} */
const settings = JSON.parse(process.env.PROCSTATE_REWRITE ?? "null");
const { existsSync, readFileSync, readdirSync, realpathSync, statSync } = fs;

/** The overlay's file if it has one. Its folders count only where there is no real one.
 * @param {any} path */
function locate(path) {
  if (typeof path !== "string" || !existsSync(overlay + path)) return path;
  return existsSync(path) && statSync(path).isDirectory() ? path : overlay + path;
}

/** The folder of the installed package that a path is in, or else nothing. @param {string} path */
const installedIn = (path) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+\//.exec(path)?.[0];

/** @param {string} path */
const isOwnSource = (path) => /(?<!\.d)\.[cm]?[jt]s$/.test(path) && installedIn(path) === installedIn(settings.entry);

/** @param {any} path @param {any} options */
function read(path, options) {
  const place = locate(path);
  /** @type {unknown} */
  const text = readFileSync(place, options);
  if (typeof path !== "string" || typeof text !== "string") return text;
  // Node skips a byte order mark everywhere, and scriptc only in sources.
  const clean = text.replace(/^\uFEFF/, "");
  return settings && place === path && isOwnSource(path) ? rewrite(path, clean, settings) : clean;
}

/** @param {any} path */
function realPath(path) {
  const real = realpathSync.native(locate(path));
  return real.startsWith(`${overlay}/`) ? real.slice(overlay.length) : real;
}

Object.assign(fs, {
  readFileSync: read,
  readdirSync: (/** @type {any} */ path, /** @type {any} */ options) => readdirSync(locate(path), options),
  statSync: (/** @type {any} */ path, /** @type {any} */ options) => statSync(locate(path), options),
  realpathSync: Object.assign(realPath, { native: realPath }),
});
// Only scriptc's named imports keep these. Node's own loader must see the real files.
syncBuiltinESMExports();
Object.assign(fs, { readFileSync, readdirSync, realpathSync, statSync });
