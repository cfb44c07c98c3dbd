// Checks what the source does not show: where scriptc copies a value to change its type, and what goes to Node.
/** @import { Expression, IrModule, Place, Type } from "../scriptc/compiler.mjs" */
/** @import { Complaint } from "../scriptc/findings.mjs" */
/** @import { Node } from "../typed/program.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { partsOf, Types } from "../scriptc/intermediate.mjs";
import { isOurs } from "../scriptc/sources.mjs";
import { callTaking } from "../typed/border.mjs";
import { callAt } from "../typed/names.mjs";
import { compiledFiles, declarationOf, whole } from "../typed/program.mjs";
import { checkCrossings } from "./crossings.mjs";
import { KeyOrder } from "./key_order.mjs";
import { HELPERS, SCALARS } from "./list/conversions.mjs";

/** scriptc's code for the end of a function that, by its types, is never reached. */
const UNREACHABLE = "SC9002";
const COPIED = "giving an object another type is not exact when compiled: it makes a copy";

/** The innermost node that covers a place. @param {Place} place @returns {Node | undefined} */
function nodeAt({ file, start, end }) {
  /** @type {(node: Node) => Node} */
  const within = (node) => ts.forEachChild(node, (/** @type {Node} */ child) => (child.getStart() <= start && end <= child.end ? within(child) : undefined)) ?? node;
  const source = compiledFiles().find(({ fileName }) => fileName === file);
  const node = source && within(source);
  return node?.parent ? node : undefined;
}

/** The name of the library's call, or "ours" for one that we supply, of which the value at `place` is an argument. @param {Place} place */
function takerAt(place) {
  const node = nodeAt(place);
  const call = node && callTaking(node);
  const callee = call && declarationOf(call.expression);
  return call && (callAt(call)?.name ?? (callee && isOurs(callee.getSourceFile().fileName) ? "ours" : undefined));
}

/** Whether the value at `place` is only read through, there and then. @param {Place} place */
function isReadAtOnce(place) {
  const node = nodeAt(place);
  const parent = node && whole(node).parent;
  return Boolean(parent && (ts.isForOfStatement(parent) || ts.isSpreadElement(parent) || /^Array\.(every|filter|find|forEach|includes|indexOf|join|map|some)$/.test(callAt(node)?.name ?? callAt(parent.parent)?.name ?? "")));
}

/** @type {(part: Expression, types: Types, own: Set<string>) => string | undefined} */
function inexactness(part, types, own) {
  const { kind, callee, loc, value, args } = part;
  const isPlain = (/** @type {Type} */ type) => types.armsOf(type).every((arm) => SCALARS.includes(arm.kind) || (arm.kind === "object" && types.lineOf(arm.className).includes("%Error")));
  // A call by name copies its arguments in Node too, and a child's options are only read.
  const isTakenAsData = () => /^(#island|child_process)\./.test(takerAt(loc) ?? "");
  if (kind === "runtimeFence") return part.code === UNREACHABLE ? undefined : `what scriptc leaves to fail at run time is not exact: ${part.message}`;
  if (kind === "throw" && ["dyn", "union"].includes(value.type.kind)) return "throwing a value whose type is not known is not exact when compiled";
  if (kind === "dynFrom") return isPlain(value.type) || (value.type.kind === "func" && takerAt(loc)) || isTakenAsData() ? undefined : COPIED;
  if (kind === "dynCheck") return isPlain(part.type) || isTakenAsData() || takerAt(loc) === "ours" ? undefined : COPIED;
  if (kind !== "call" || own.has(callee)) return undefined;
  if (callee.startsWith("%fn.adapt.") && args[0].type.ret.kind === "promise" && part.type.ret.kind === "void" && !takerAt(loc)) {
    return "an async function in the place of one that returns nothing is not exact when compiled: its promise is lost";
  }
  const isFreshAndEmpty = args[0]?.kind === "arrayLit" && args[0].elems.length === 0;
  return HELPERS.test(callee) || isFreshAndEmpty || isTakenAsData() || (callee.startsWith("%tup.arr.") && isReadAtOnce(loc)) ? undefined : COPIED;
}

/** Whether scriptc wrote this function, and not the program. @type {(name: string, types: Types) => boolean} */
const isHelper = (name, types) => name.startsWith("%") && !/^%m\d+\./.test(name) && ![...types.classes.keys()].some((each) => name.startsWith(`%${each}.`));

/** The crossings that are not exact, which no flag allows, and all else that is not. @param {IrModule} module */
export function checkLowered(module) {
  const types = new Types(module);
  const own = new Set(module.functions.map(({ name }) => name).filter((name) => !isHelper(name, types)));
  const all = module.functions.flatMap(({ body }) => partsOf(body));
  const parts = all.filter(({ loc }) => loc && !isOurs(loc.file));
  const keyOrder = new KeyOrder(parts, types, nodeAt);
  const atBorder = checkCrossings(module, parts, types);
  /** @type {Complaint[]} */
  const others = parts.flatMap((part) => {
    const message = inexactness(part, types, own) ?? keyOrder.inexactness(part);
    return message ? [{ loc: part.loc, message }] : [];
  });
  return { crossings: atBorder.crossings, others: [...others, ...atBorder.others] };
}
