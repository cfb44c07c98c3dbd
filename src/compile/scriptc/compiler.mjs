// The parts of scriptc's compiler that we use. It is installed as published, and publishes no types for them.
import { registerHooks } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { request } from "./request.mjs";

/** @typedef {{ file: string, start: number, end: number }} Place */
/** @typedef {{ kind: string, [field: string]: any }} Type A type of scriptc's intermediate form. */
/** @typedef {{ kind: string, type: Type, loc: Place, [field: string]: any }} Expression */
/** @typedef {{ name: string, body: any[], loc: Place, [field: string]: any }} IrFunction */
/** @typedef {{ functions: IrFunction[], [field: string]: any }} IrModule A whole program in the intermediate form. */

/** @param {string} file Its path in the compiler's `dist`. */
export const load = (file) => import(pathToFileURL(join(request.compiler, "dist", file)).href);

/** TypeScript's syntax and checker. */
export const ts = await load("frontend/ts7/adapter.js");

// These are there once `loadLowering` has run.
/** @type {any} */ export let checkPreflight;
/** @type {any} */ export let ir;
/** @type {any} */ export let loadProgram;
/** @type {any} */ export let locOf;
/** @type {any} */ export let Lowerer;
/** @type {any} */ export let lowerToIr;
/** @type {any} */ export let renderDiagnostics;
/** @type {any} */ export let validateModule;

/** The rest of the compiler takes longer to load than a program takes to check, and most that fail never need it. */
export async function loadLowering() {
  // The one class that `patches.mjs` needs and scriptc does not export.
  const exporting = registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      return url.endsWith("/backend/llvm/emitter.js") ? { ...loaded, source: `${loaded.source}\nexport { LlEmitter };` } : loaded;
    },
  });
  // Its modules import each other in circles, so they must start from their usual end.
  ({ ir, renderDiagnostics, validateModule } = await load("index.js"));
  exporting.deregister();
  ({ Lowerer, lowerToIr } = await load("frontend/lowering/lowerer.js"));
  ({ checkPreflight, loadProgram, locOf } = await load("frontend/program.js"));
}
