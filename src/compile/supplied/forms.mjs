// Forms of the language that scriptc refuses or gets wrong, each spelt in another way that means the same.
/** @import { Node } from "../typed/program.mjs" */
/** @import { Edits } from "./edits.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { isNodes } from "../typed/border.mjs";
import { heldBy, isOfKind, kindsOf, PRIMITIVES } from "../typed/kinds.mjs";
import { callAt, pathOf } from "../typed/names.mjs";
import { above, checker, declarationOf, hasModifier, isConstant, isFunction, isReason, isReference, isTakenForError, operatorOf, typeOf } from "../typed/program.mjs";
import { MEMBERS } from "./members.mjs";

/** @typedef {(node: Node, edits: Edits, helper: (name: string) => string) => void} Form */

/** Functions of the library that are often given as callbacks, each with the argument that it gets for `item`. */
const CALLBACKS = new Map([["Number", "item"], ["String", "item"], ["console.error", "`${item}`"]]);
/** scriptc refuses to give these an item of an array, which it takes to be perhaps missing. */
const TAKE_NO_ITEM = ["Date", "JSON.stringify", "parseFloat", "parseInt"];
const READS_LIST = /^Array\.(every|filter|find|findIndex|flatMap|forEach|includes|indexOf|join|map|reduce|slice|some)$/;

/** Whether `node` is a promise that an async function returns. @param {Node} node */
export function isReturnedPromise(node) {
  const { parent } = node;
  const isResult = parent && (ts.isReturnStatement(parent) || (ts.isArrowFunction(parent) && parent.body === node && !ts.isBlock(node)));
  return Boolean(isResult && hasModifier(above(node, isFunction), "Async") && (kindsOf(typeOf(node)).includes("Promise") || isNodes(node)));
}

/** Whether `node` names a function of the library's, as the callback of `map` or `catch`. @param {Node} node */
export function isLibraryCallback(node) {
  const call = node.parent?.arguments?.[0] === node ? callAt(node.parent) : undefined;
  const path = call && pathOf(node);
  return path === "console.error" ? call?.name === "Promise.catch" : CALLBACKS.has(path ?? "") && call?.name === "Array.map"
    && heldBy(typeOf(call.receiver)).flatMap(kindsOf).every((kind) => PRIMITIVES.includes(kind));
}

/** The names of `const [key, value] = array`, unless it has more than names. @param {Node} node @returns {Node[] | undefined} */
export function itemsNamedBy(node) {
  const isPattern = ts.isVariableDeclaration(node) && isConstant(node) && node.initializer && !node.type && ts.isArrayBindingPattern(node.name);
  const isPlain = isPattern && node.name.elements.every((/** @type {Node} */ each) => !each.dotDotDotToken && !each.initializer && (!each.name || ts.isIdentifier(each.name)));
  const isArray = isPlain && isOfKind(node.initializer, "Array", "RegExpExecArray", "RegExpMatchArray") && !isNodes(node.initializer);
  return isArray && ts.isVariableStatement(node.parent.parent) && !node.parent.parent.modifiers ? [...node.name.elements] : undefined;
}

/** @param {Node} node A bracket there could continue the line before. */
const startsStatement = (node) => above(node, ts.isExpressionStatement)?.getStart() === node.getStart();

/** @type {Form} */
function returnedPromise(node, edits, helper) {
  if (!isReturnedPromise(node) || !isOfKind(node, "Promise") || isNodes(node)) return;
  edits.insert(node.getStart(), `${helper("promises.afterJob")}(`);
  edits.append(node.end, ", await 0)");
}

/** @type {Form} */
function libraryCallback(node, edits) {
  if (!isLibraryCallback(node)) return;
  edits.insert(node.getStart(), "(item) => ");
  edits.append(node.end, `(${CALLBACKS.get(pathOf(node) ?? "")})`);
}

/** scriptc takes a rejection's reason only as `unknown`. @type {Form} */
function typedReason(node, edits) {
  if (isReason(node) && node.type && node.type.getText() !== "unknown") edits.replace(node.type, "unknown");
  if (isTakenForError(node) && ts.isPropertyAccessExpression(node.parent)) edits.replace(node, `(${node.text} as NodeJS.ErrnoException)`);
}

/** scriptc's pattern throws for an item that is missing, and its index does not. @type {Form} */
function arrayPattern(node, edits) {
  const names = itemsNamedBy(node);
  if (!names) return;
  const list = `items$${node.pos}`;
  edits.replace(node.name, list);
  edits.append(node.end, names.map(({ name }, index) => (name ? `, ${name.text} = ${list}[${index}]` : "")).join(""));
}

/** @type {Form} */
function presentItem(node, edits) {
  const binding = isReference(node) ? declarationOf(node) : undefined;
  const isItem = binding && (ts.isParameter(binding) || (ts.isVariableDeclaration(binding) && ts.isForOfStatement(binding.parent.parent)));
  const { parent } = node;
  if (!isItem && !(parent && ts.isElementAccessExpression(node) && isOfKind(node.expression, "Array"))) return;
  const isRefused = ts.isSpreadElement(parent) || ts.isThrowStatement(parent) || parent.argumentExpression === node
    || (ts.isVariableDeclaration(parent) && isItem && ts.isVariableDeclaration(binding)) || TAKE_NO_ITEM.includes(callAt(parent)?.name ?? "")
    || (["<", "<=", ">", ">="].includes(operatorOf(parent) ?? "") && isOfKind(node, "string"));
  if (isRefused && !kindsOf(typeOf(node)).some((kind) => ["any", "null", "undefined", "unknown"].includes(kind))) edits.append(node.end, "!");
}

/** scriptc has no `++` for an item of an array. @type {Form} */
function itemStep(node, edits) {
  const step = ts.isExpressionStatement(node) && ts.isPostfixUnaryExpression(node.expression) ? node.expression : undefined;
  if (step && ts.isElementAccessExpression(step.operand)) edits.replaceRange(step.operand.end, step.end, ` ${operatorOf(step)?.[0]}= 1`);
}

/** scriptc lists what a `Map` holds only by a spread, and its entries only by way of `entries()`. @type {Form} */
function listing(node, edits) {
  const call = node.parent?.arguments?.length === 1 && node.parent.arguments[0] === node ? callAt(node.parent) : undefined;
  const isFrom = call?.name === "Array.from" && isOfKind(node, "Map", "MapIterator", "Set", "SetIterator", "string")
    && !isNodes(node) && !startsStatement(node.parent);
  if (isFrom) {
    edits.replaceRange(node.parent.getStart(), node.pos, "[...");
    edits.replaceRange(node.end, node.parent.end, "]");
  }
  if ((isFrom || (node.parent && ts.isSpreadElement(node.parent))) && isOfKind(node, "Map") && !isNodes(node)) edits.append(node.end, ".entries()");
}

/** scriptc takes a list that is `as const` for a record, which has no methods. @type {Form} */
function constantList(node, edits) {
  const { parent } = node;
  const isRead = parent?.expression === node && (ts.isForOfStatement(parent) || READS_LIST.test(callAt(parent.parent ?? parent)?.name ?? ""));
  if (!isRead || !isOfKind(node, "tuple") || kindsOf(typeOf(node)).length === 0) return;
  const [items, cast] = [heldBy(typeOf(node)), ts.isParenthesizedExpression(node) ? node.expression : node];
  if (!items.flatMap(kindsOf).every((kind) => PRIMITIVES.includes(kind))) return;
  if (ts.isAsExpression(cast)) edits.replace(cast.type, `(${items.map((item) => checker.typeToString(item)).join(" | ")})[]`);
  else if (ts.isIdentifier(node)) edits.replace(node, `${startsStatement(node) ? "void " : ""}[${items.map((_, index) => `${node.text}[${index}]`).join(", ")}]`);
}

/** `console`'s arguments go to what we supply as one array. @type {Form} */
function printedValues(node, edits) {
  const use = callAt(node);
  if (!use?.name.startsWith("console.") || MEMBERS.matching(use).every(({ payload }) => payload.unless?.(use))) return;
  edits.insert(node.arguments[0].getStart(), "[");
  edits.append(node.end - 1, "]");
}

/** scriptc would show how it stores an error that has the type `unknown`. @type {Form} */
function reportedError(node, edits) {
  if (!node.parent?.arguments?.includes(node) || !/^console\.(error|warn)$/.test(callAt(node.parent)?.name ?? "") || !isOfKind(node, "unknown")) return;
  edits.insert(node.getStart(), "`${");
  edits.append(node.end, "}`");
}

export const FORMS = [constantList, reportedError, printedValues, returnedPromise, libraryCallback, typedReason, arrayPattern, presentItem, itemStep, listing];
