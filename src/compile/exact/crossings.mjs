// A value may cross between compiled code and Node only where nothing can tell it from a copy.
/** @import { Expression, IrFunction, IrModule, Type } from "../scriptc/compiler.mjs" */
/** @import { Complaint } from "../scriptc/findings.mjs" */
/** @import { Types } from "../scriptc/intermediate.mjs" */
import { SCALARS } from "./list/conversions.mjs";

/** The kinds of value inside which one of Node's may be. */
const OPAQUE = ["dyn", "func", "jsval", "promise"];

/** @type {(type: Type, types: Types) => boolean} */
function crosses(type, types) {
  if (type.kind === "func") return [...type.params, type.ret].every((each) => each.kind !== "func" && crosses(each, types));
  if (type.kind === "promise") return crosses(type.inner, types);
  return types.armsOf(type).every(({ kind, className }) => kind === "jsval" || SCALARS.includes(kind) || className === "%Error");
}

/** The type of the compiled value that a part gives to Node, or makes of one of Node's. @param {Expression} part @returns {Type | undefined} */
function crossingType({ kind, callee, type, value, args }) {
  if (kind === "jsMarshal") return value.kind === "dynFrom" ? value.value.type : value.type;
  if (kind === "jsExit" || kind === "jsBridgePromise" || (kind === "dynCheck" && value.kind === "dynFromJsval")) return type;
  return kind === "call" && callee.startsWith("%jsin.") ? args[0].type : undefined;
}

/** Whether a function that Node holds may in turn hold one of Node's values. Neither side could free that circle.
 * @type {(function_: Expression, functions: Map<string, IrFunction>, types: Types) => boolean} */
function mayHoldNodes({ kind, fnName, localId }, functions, types) {
  // A module's variable lasts as long as the program anyway.
  if (kind !== "closure") return !(kind === "varRef" && localId.startsWith("%g."));
  /** @type {{ type: Type }[]} */
  const captures = functions.get(fnName)?.captures ?? [];
  return captures.some(({ type }) => [type, ...types.within(type)].some((held) => OPAQUE.includes(held.kind)));
}

/** @type {(module: IrModule, parts: Expression[], types: Types) => { crossings: Complaint[], others: Complaint[] }} */
export function checkCrossings(module, parts, types) {
  const functions = new Map(module.functions.map((each) => [each.name, each]));
  const hasOwnErrors = [...types.classes.values()].some(({ name, runtime }) => !runtime && types.lineOf(name).includes("%Error"));
  // Only these look as they were written, and `util.inspect` sees through what marks an async one.
  const described = new Set(parts.filter(({ kind, name }) => kind === "jsOp" && name === "describeFunction").map(({ args }) => args[1]));
  /** @type {Complaint[][]} */
  const [crossings, others] = [[], []];
  for (const part of parts) {
    const [type, { loc }] = [crossingType(part), part];
    if (type && !crosses(type, types)) {
      crossings.push({ loc, message: "this value is not exact when it crosses between compiled code and Node: it would be a copy" });
    } else if (type?.kind === "func" && part.kind === "jsMarshal") {
      if (mayHoldNodes(part.value, functions, types)) others.push({ loc, message: "giving Node a function that may hold its values is not exact when compiled: neither is freed" });
      if (!described.has(part)) others.push({ loc, message: "giving Node an async function, or one that the source does not show, is not exact when compiled" });
      if (hasOwnErrors) others.push({ loc, message: "giving Node a function is not exact when compiled: an error of the program's own class would lose it" });
    }
  }
  return { crossings, others };
}
