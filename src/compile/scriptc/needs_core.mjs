// A program gets the core unless it is sure to behave as in Node without it. Then it is what scriptc alone makes.
/** @import { IrFunction, IrModule } from "./compiler.mjs" */
import { partsOf } from "./intermediate.mjs";

/** The runtime's functions that the adapter leaves as they are. */
const SELF_CONTAINED = /^(bigint|buffer|date|dyn|error|insp|json|math|num|number|path|str|string)\.|^process\.(arch|cwd|envGet|pid|platform)$/;
const NEEDS_LOOP = /^(await|ffiCall|js|newPromise|promise|yield)/;
const LOOPS = ["doWhile", "for", "forOf", "while"];

/** @param {any} part */
const prints = ({ kind, name }) => kind === "intrinsic" && name.startsWith("console.");

/** A reader may leave such a program in the middle of its output, which Node survives. @param {IrFunction} function_ */
function printsRepeatedly({ name, body }) {
  const repeated = name.startsWith("%init") ? partsOf(body).filter(({ kind }) => LOOPS.includes(kind)) : body;
  return partsOf(repeated).some(prints);
}

/** @param {any} part */
function usesCore(part) {
  if (part.kind === "libCall") return !SELF_CONTAINED.test(part.fn);
  return part.kind === "intrinsic" ? !prints(part) : NEEDS_LOOP.test(part.kind) || (part.kind === "arrIntrinsic" && part.method === "shift");
}

/** @param {IrModule} module */
export function needsCore({ functions }) {
  return functions.some((each) => each.async || each.generator || printsRepeatedly(each) || partsOf(each.body).some(usesCore));
}
