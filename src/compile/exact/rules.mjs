// The rules that kinds of syntax must keep to be exact. Each gives what breaks it, and why, or nothing.
/** @import { Node } from "../typed/program.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { isReturnedPromise, itemsNamedBy } from "../supplied/forms.mjs";
import { goesToNode, isBoundInNode, isNodes } from "../typed/border.mjs";
import { armsOf, heldBy, isOfKind, kindOf, kindsOf, PRIMITIVES } from "../typed/kinds.mjs";
import { integerOf, literalsOf, writeOf } from "../typed/literals.mjs";
import { callAt, pathBoundBy, pathOf } from "../typed/names.mjs";
import {
  above, access, allCode, bare, checker, codeIn, declarationOf, hasModifier, isAssignment, isCall, isFunction, isReference, isTakenForError, operatorOf,
  remembered, typeOf, whole,
} from "../typed/program.mjs";
import { CUTS, mayBeCut } from "./conditions.mjs";
import { isUsedHarmlessly } from "./proofs/cuts.mjs";
import { earlyName, setsFieldsFirst } from "./proofs/early_use.mjs";
import { baseOf, isSame, ownCode, runBy } from "./proofs/effects.mjs";
import { keepsItsType } from "./proofs/narrowing.mjs";
import { isPresent, isReadyFor, mayBeMissing } from "./proofs/presence.mjs";
import { isInRange } from "./proofs/ranges.mjs";

/** @typedef {{ what: string, why?: string, node?: Node }} Breach */
/** @typedef {(node: Node) => Breach | false | undefined} Rule */

/** JavaScript calls these by itself, and compiled code does not. */
const CALLED_UNSEEN = ["__proto__", "then", "toJSON", "toString", "valueOf"];
const LISTS = ["Array", "RegExpExecArray", "RegExpMatchArray"];
const ITERABLES = ["Array", "ArrayIterator", "Map", "MapIterator", "Set", "SetIterator", "string", "tuple"];
const MAY_BE_MISSING = "the item may be missing";

/** @type {Rule} */
export function setsBeforeUse(file) {
  const node = earlyName(file);
  const directive = /^\s*(\/\/|\/\*)+\s*@ts-(ignore|expect-error|nocheck)/m.exec(file.text);
  if (directive) return { what: `@ts-${directive[2]}`, why: "the types may be false", node: codeIn(file).find((each) => each.getStart() > directive.index) };
  return node && { what: node.text, why: "it may be read before its declaration has run", node };
}

/** @type {Rule} */
export const isBlockScoped = (list) => ![ts.NodeFlags.Let, ts.NodeFlags.Const].includes(list.flags & ts.NodeFlags.BlockScoped) && { what: list.getText().split(/\s/)[0] };

/** @type {Rule} */
export function fieldIsSet(node) {
  if (node.exclamationToken || node.postfixToken?.getText() === "!") return { what: `${node.name.getText()}!`, why: "it may be read before it is set" };
  if (!ts.isPropertyDeclaration(node)) return false;
  const isRedeclared = !node.initializer && baseOf(node.parent) && checker.getPropertyOfType(typeOf(node.parent.heritageClauses[0].types[0]), node.name.text);
  const runsCode = hasModifier(node, "Static") && runBy(ownCode(node)).code.length > 0;
  return (isRedeclared || runsCode || CALLED_UNSEEN.includes(node.name.text)) && { what: `the field ${node.name.getText()}` };
}

/** @type {Rule} */
export function functionIsPlain(node) {
  if (node.asteriskToken) return { what: "a generator", why: "it is never freed if it is dropped half way" };
  if (!node.body && !hasModifier(node, "Abstract")) return { what: "an overload", why: "its types may be false" };
  if (node.type && ts.isTypePredicateNode(node.type)) return { what: "a type predicate", why: "it may be false" };
  if (ts.isGetAccessor(node) && !ts.isClassDeclaration(node.parent)) return { what: "a getter in an object literal" };
  return ts.isMethodDeclaration(node) && CALLED_UNSEEN.includes(node.name.text) && { what: `a method named ${node.name.text}` };
}

/** @type {Rule} */
export function classIsPlain(node) {
  const base = baseOf(node);
  const isLibrarys = base?.getSourceFile().isDeclarationFile;
  if (base && (isLibrarys ? !/^(Range|Syntax|Type)?Error$/.test(base.name.text) : !ts.isClassDeclaration(base))) return { what: `extending ${base.name?.text}` };
  return !setsFieldsFirst(node) && { what: `the class ${node.name?.text}`, why: "a field may be read before it is set" };
}

/** @type {Rule} */
export function thisIsInstance(node) {
  const owner = above(node, (outer) => (isFunction(outer) && !ts.isArrowFunction(outer)) || ts.isPropertyDeclaration(outer));
  return !(owner && ts.isClassDeclaration(owner.parent) && !hasModifier(owner, "Static")) && { what: "this outside an instance's method" };
}

/** @param {Node} node */
const staleType = (node) => !keepsItsType(node) && { what: node.getText(), why: "other code may change it after its type was narrowed" };

/** @type {Rule} */
export function nameIsPlain(node) {
  if (!isReference(node) || isNodes(node) || pathOf(node)) return false;
  const isUntyped = kindsOf(typeOf(node)).includes("any") && !writeOf(node) && !isOnlyGrown(node);
  return isUntyped || node.text === "arguments" ? { what: `${node.text}, of the type any,` } : staleType(node);
}

/** An array with no type gets one from what is pushed. @param {Node} node */
const isOnlyGrown = (node) => access(node.parent)?.name === "push" && ts.isArrayLiteralExpression(declarationOf(node)?.initializer ?? node);

/** @type {Rule} */
export function memberIsPlain(node) {
  if (isNodes(node.expression)) return nodesKeyIsThere(node, node.name.text);
  if (isTakenForError(node.expression) && !throwsOnlyErrors()) return { what: node.getText(), why: "what was thrown may be no error" };
  const declaration = declarationOf(node);
  const isMethod = declaration && ts.isMethodDeclaration(declaration) && !declaration.getSourceFile().isDeclarationFile;
  if (isMethod && !(isCall(whole(node).parent) && whole(node).parent.expression === whole(node))) return { what: `the method ${node.name.text} as a value` };
  return staleType(node);
}

/** The types take a key of a package's dictionary or list for granted. @type {(node: Node, key?: string) => Breach | false} */
function nodesKeyIsThere(node, key) {
  const isNamed = key !== undefined && checker.getPropertyOfType(checker.getNonNullableType(typeOf(node.expression)), key);
  return !isNamed && !isNodes(node) && !writeOf(node) && { what: node.getText(), why: MAY_BE_MISSING };
}

/** @param {Node} node @returns {Breach | false} */
function characterIsThere(node) {
  const { parent } = whole(node);
  const isCompared = ["===", "!=="].includes(operatorOf(parent) ?? "") && literalsOf(parent.left === whole(node) ? parent.right : parent.left)?.every(Boolean);
  if (!isCompared && !isInRange(node.expression, node.argumentExpression, node)) return { what: node.getText(), why: "the character may be missing" };
  return !mayBeCut(node.expression) && !isUsedHarmlessly(node) && { what: node.getText(), why: CUTS };
}

/** @type {Rule} */
export function elementIsThere(node) {
  const { expression: object, argumentExpression: key } = node;
  const kinds = kindsOf(checker.getNonNullableType(typeOf(object)));
  const [write, what] = [writeOf(node), node.getText()];
  if (isNodes(object)) return nodesKeyIsThere(node, access(node)?.name);
  if (access(node)) return staleType(node);
  if (pathOf(object) === "process.env") return (write || !literalsOf(key)) && { what, why: "the name may be one that every object has" };
  if (kinds.join() === "string") return characterIsThere(node);
  if (kinds.join() === "tuple" && integerOf(key) !== undefined) return false;
  if (kinds.join() === "record" && literalsOf(key)) return false;
  if (!kinds.every((kind) => kind === "tuple" || LISTS.includes(kind)) || !isOfKind(key, "number")) return { what, why: "the key may be missing, or one that every object has" };
  if (isInRange(object, key, write?.right && isAssignment(write) && write.left === node ? write.right : node) && isInRange(object, key, node)) return false;
  return (write || kinds.includes("tuple") || !mayBeMissing(node)) && { what, why: MAY_BE_MISSING };
}

/** @type {Rule} */
export function destructuresSafely(pattern) {
  const { parent: owner, elements } = pattern;
  if (isBoundInNode(owner) || elements.some(pathBoundBy) || pathOf(owner.initializer ?? owner) === "process") return false;
  const kinds = kindsOf(typeOf(owner.initializer && ts.isVariableDeclaration(owner) ? owner.initializer : pattern));
  if (ts.isObjectBindingPattern(pattern)) return !kinds.every((kind) => kind === "record" || kind === "instance") && { what: "destructuring this object" };
  if (kinds.join() === "tuple") return false;
  const isSafe = (/** @type {Node} */ element, /** @type {number} */ index) => !element.name || element.initializer || element.dotDotDotToken
    || (owner.initializer && isInRange(owner.initializer, index, owner.initializer)) || (itemsNamedBy(owner) && isReadyFor(element));
  return !(kinds.every((kind) => LISTS.includes(kind)) && [...elements].every(isSafe)) && { what: pattern.getText(), why: MAY_BE_MISSING };
}

/** @type {Rule} */
export function keysArePlain(literal) {
  const isOdd = (/** @type {Node} */ { name }) => name && (CALLED_UNSEEN.includes(name.text) || /^\d|^%/.test(name.text ?? ""));
  const odd = literal.properties.find(isOdd);
  return odd && { what: `the key ${odd.name.getText()}` };
}

/** @type {Rule} */
export const textIsWellFormed = ({ text }) => !text.isWellFormed() && { what: "half of a character in a literal" };

/** @type {Rule} */
export const printsPlainly = ({ expression }) => (
  !isOfKind(expression, ...PRIMITIVES, "Error", "unknown", "Buffer") && !isNodes(expression) && { what: "an object in a template" }
);

/** @type {Rule} */
export function spreadsPlainly(node) {
  const kinds = ts.isSpreadElement(node) ? ITERABLES : ["record", "ProcessEnv"];
  return (!isOfKind(node.expression, ...kinds) || isNodes(node.expression) || goesToNode(ts.isSpreadElement(node) ? node : node.parent)) && { what: "this spread" };
}

/** @type {Rule} */
export const iteratesPlainly = ({ awaitModifier, expression }) => (
  (awaitModifier || !isOfKind(expression, ...ITERABLES) || isNodes(expression)) && { what: awaitModifier ? "for await" : "a loop over this value" }
);

/** @type {Rule} */
export const awaitsPlainly = ({ expression }) => (
  !isOfKind(expression, "Promise", "boolean", "number", "string", "undefined") && !isNodes(expression) && { what: "awaiting this value" }
);

/** @type {Rule} */
export function returnsPlainly(node) {
  const result = ts.isReturnStatement(node) ? node.expression : node.body;
  if (!result || !isReturnedPromise(result)) return false;
  const isInTry = ts.isTryStatement(above(result, (outer) => ts.isTryStatement(outer) || isFunction(outer)));
  if (isInTry) return { what: "returning a promise inside try", why: "it acts as `return await`" };
  return (!isOfKind(result, "Promise") || isNodes(result)) && { what: "returning what may be a promise" };
}

/** @type {Rule} */
export const throwsPlainly = ({ expression }) => !isOfKind(expression, "Error", "unknown", "string") && { what: "throwing this value" };

/** @type {Rule} */
export function growsInPlace(node) {
  const mentions = (/** @type {Node} */ root) => ownCode(root).some((part) => part.kind === bare(node.left).kind && isSame(part, node.left)
    && (operatorOf(whole(part).parent) === "+" || ts.isTemplateSpan(whole(part).parent)));
  const isCopied = operatorOf(node) === "=" && isOfKind(node.right, "string") && mentions(node.right);
  return isCopied && { what: `adding to ${node.left.getText()} without +=`, why: "it copies the whole string each time" };
}

/** C's `pow` gives 1 for some powers of 1 and -1 that are NaN in JavaScript. @type {Rule} */
export function powerIsPlain(node) {
  const isKnown = operatorOf(node) !== "**" || literalsOf(node.right) || literalsOf(node.left)?.every((base) => Math.abs(Number(base)) !== 1);
  return !isKnown && { what: "**", why: "neither side is a literal" };
}

/** @type {Rule} */
export const notNullIsTrue = (node) => !isPresent(node.expression) && { what: node.getText(), why: "the value may be missing" };

/** @type {() => boolean} */
const throwsOnlyErrors = remembered(() => allCode().filter(ts.isThrowStatement).every(({ expression }) => !isOfKind(expression, "string")));

/** @param {Node} node @returns {boolean} Whether it is the result of a call by name. */
function isCalledByName(node) {
  const value = bare(ts.isAwaitExpression(bare(node)) ? bare(node).expression : node);
  const declaration = isReference(value) ? declarationOf(value) : undefined;
  if (!declaration) return Boolean(callAt(value)?.name.startsWith("#island."));
  const then = ts.isParameter(declaration) ? callAt(declaration.parent.parent) : undefined;
  return then?.name === "Promise.then" ? isCalledByName(then.receiver) : Boolean(declaration.initializer && isCalledByName(declaration.initializer));
}

/** @type {Rule} */
export function castIsTrue(node) {
  const { expression } = node;
  const [from, to] = [armsOf(typeOf(expression)), armsOf(typeOf(node))];
  const isKept = (/** @type {any} */ arm) => to.some((target) => target === arm || (PRIMITIVES.includes(kindOf(arm)) && kindOf(arm) === kindOf(target)));
  const isTrue = node.type.getText() === "const" || from.every(isKept)
    || (ts.isArrayLiteralExpression(expression) && heldBy(typeOf(node)).length > 0 && expression.elements.length === 0)
    || (isOfKind(node, ...PRIMITIVES) && (isCalledByName(expression) || isNodes(expression)))
    || (isOfKind(node, "Error") && checker.declarationsOf(typeOf(node).getSymbol())[0].getSourceFile().isDeclarationFile
      && (isOfKind(expression, "Error") || (isOfKind(expression, "unknown") && throwsOnlyErrors())))
    || (/Server\.address$/.test(callAt(bare(expression))?.name ?? "") && isOfKind(node, "AddressInfo", "record"));
  return !isTrue && { what: `the cast to ${node.type.getText().replace(/\s+/g, " ")}`, why: "it may be false, or make a copy" };
}
