// The values that an expression can have, where the source shows them all.
/** @import { Node } from "./program.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { armsOf } from "./kinds.mjs";
import { bare, declarationOf, isAssignment, isConstant, operatorOf, referencesTo, typeOf, valueOf, whole } from "./program.mjs";

/** @typedef {string | number | boolean} Literal */

/** The expression that changes the variable or member `target`, if it stands in one. @param {Node} target @returns {Node | undefined} */
export function writeOf(target) {
  const outer = whole(target);
  const { parent } = outer;
  if (isAssignment(parent) || ts.isForOfStatement(parent)) return (parent.left ?? parent.initializer) === outer ? parent : undefined;
  if (ts.isDeleteExpression(parent) || ["++", "--"].includes(operatorOf(parent) ?? "")) return parent;
  if (ts.isArrayLiteralExpression(parent) || ts.isSpreadElement(parent)) return writeOf(parent);
  return ts.isPropertyAssignment(parent) || ts.isShorthandPropertyAssignment(parent) ? writeOf(parent.parent) : undefined;
}

/** The expressions that assign to a variable after its declaration. @param {Node} declaration @returns {Node[]} */
export const writesTo = (declaration) => referencesTo(declaration).map(writeOf).filter(Boolean);

/** What a parameter is given, if its function is only ever called by name. @param {Node} parameter @returns {Node[] | undefined} */
export function argumentsFor(parameter) {
  const { parent: owner } = parameter;
  const named = ts.isFunctionDeclaration(owner) ? owner : isConstant(owner.parent) && !owner.name ? owner.parent : undefined;
  if (!named || parameter.dotDotDotToken || writesTo(parameter).length > 0) return undefined;
  const given = referencesTo(named).map((name) => {
    const isCalled = ts.isCallExpression(name.parent) && name.parent.expression === name && !name.parent.arguments.some(ts.isSpreadElement);
    return isCalled ? name.parent.arguments[owner.parameters.indexOf(parameter)] ?? parameter.initializer : undefined;
  });
  return given.every(Boolean) ? given : undefined;
}

/** The items of a list that nothing can change. @param {Node} list @returns {Node[] | undefined} */
function itemsOf(list) {
  const value = valueOf(list);
  const name = bare(list);
  const isOnlyIterated = name === value || referencesTo(declarationOf(name)).every((use) => ts.isForOfStatement(whole(use).parent));
  return ts.isArrayLiteralExpression(value) && isOnlyIterated ? [...value.elements] : undefined;
}

/** The expressions whose values a name or a choice can take. @param {Node} node @returns {Node[] | undefined} */
export function sourcesOf(node) {
  if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
  const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  if (declaration && ts.isParameter(declaration)) return argumentsFor(declaration);
  if (!isConstant(declaration) || !ts.isVariableDeclaration(declaration)) return undefined;
  const loop = declaration.parent.parent;
  return ts.isForOfStatement(loop) ? itemsOf(loop.expression) : declaration.initializer && [declaration.initializer];
}

/** @param {Node} expression @param {Set<Node>} [seen] @returns {Literal[] | undefined} */
export function literalsOf(expression, seen = new Set()) {
  const node = bare(expression);
  if (ts.isStringLiteralLike(node)) return [node.text];
  const arms = armsOf(typeOf(node));
  if (arms.length > 0 && arms.every((arm) => arm.isLiteralType())) return arms.map((arm) => arm.value);
  if (seen.has(node)) return [];
  const lists = sourcesOf(node)?.map((source) => literalsOf(source, seen.add(node)));
  return lists?.every(Boolean) ? /** @type {Literal[]} */ (lists.flat()) : undefined;
}

/** The one whole number that an expression is. @param {Node | undefined} node @returns {number | undefined} */
export function integerOf(node) {
  const [value, ...others] = (node && literalsOf(node)) ?? [];
  return typeof value === "number" && Number.isInteger(value) && others.length === 0 ? value : undefined;
}
