// Lets an async call that can never go on be unwound.
/** @import { IrModule } from "../scriptc/compiler.mjs" */

/** @param {IrModule} module */
export const withSuppliedChecks = (module) => module;
