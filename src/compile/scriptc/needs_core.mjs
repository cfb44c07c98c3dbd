// A program gets the core unless it is sure to behave as in Node without it. Then it is what scriptc alone makes.
/** @import { IrFunction, IrModule, Type } from "./compiler.mjs" */
import { ir } from "./compiler.mjs";
import { partsOf, Types } from "./intermediate.mjs";

/** The runtime's functions that the adapter leaves as they are. */
const SELF_CONTAINED = /^(bigint|buffer|date|dyn|error|insp|json|math|num|number|path|str|string)\.|^process\.(arch|pid|platform)$/;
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
  if (part.kind === "fieldSet" || part.kind === "recordSet") return part.value.kind === "strConcat";
  if (part.kind === "libCall") return !SELF_CONTAINED.test(part.fn);
  return part.kind === "intrinsic" ? !prints(part) : NEEDS_LOOP.test(part.kind) || (part.kind === "arrIntrinsic" && part.method === "shift");
}

/** scriptc frees a chain of objects by recursion. @param {IrModule} module */
function mayChainObjects(module) {
  const types = new Types(module);
  const isMade = (/** @type {any} */ { kind }) => kind === "new" || kind === "recordLit";
  const made = new Map(module.functions.flatMap(({ body }) => partsOf(body).filter(isMade)).map(({ type }) => [ir.typeKey(type), type]));
  const mayHold = (/** @type {Type} */ held, /** @type {Type} */ type) => (
    type.kind === "object" ? types.lineOf(type.className).includes(held.className) : held.shapeId === type.shapeId
  );
  return made.values().some((type) => types.within(type).some((held) => mayHold(held, type)));
}

/** @param {IrModule} module */
export function needsCore(module) {
  const isNeededBy = (/** @type {IrFunction} */ each) => each.async || each.generator || printsRepeatedly(each) || partsOf(each.body).some(usesCore);
  return module.functions.some(isNeededBy) || mayChainObjects(module);
}
