// The way from the modules in this folder to the adapter's C.
/** @import { Expression } from "../scriptc/compiler.mjs" */

/** @type {(lowerer: any, call: any) => Expression | undefined} With no answer, scriptc compiles the call. */
export const nativeCall = (_lowerer, _call) => undefined;
