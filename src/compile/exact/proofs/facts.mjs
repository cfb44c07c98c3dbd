// The tests that have passed or failed on every way to a place in the code.
/** @import { Node } from "../../typed/program.mjs" */
import { ts } from "../../scriptc/compiler.mjs";
import { kindsOf } from "../../typed/kinds.mjs";
import { bare, operatorOf, typeOf } from "../../typed/program.mjs";

/** @typedef {{ test: Node, holds: boolean }} Fact */

/** Whether control never comes out of the end of a statement. @param {Node | undefined} node @returns {boolean} */
export function leaves(node) {
  if (!node) return false;
  if (ts.isBlock(node)) return leaves(node.statements[node.statements.length - 1]);
  if (ts.isIfStatement(node)) return leaves(node.thenStatement) && leaves(node.elseStatement);
  if (ts.isExpressionStatement(node)) return ts.isCallExpression(node.expression) && kindsOf(typeOf(node.expression)).length === 0;
  // A labelled `break` may leave no more than the statement itself.
  return ts.isReturnStatement(node) || ts.isThrowStatement(node) || ts.isContinueStatement(node) || (ts.isBreakStatement(node) && !node.label);
}

/** @type {(expression: Node, holds: boolean) => Fact[]} */
function partsOf(expression, holds) {
  const test = bare(expression);
  const operator = operatorOf(test);
  if (operator === "!") return partsOf(test.operand, !holds);
  return operator === (holds ? "&&" : "||") ? [...partsOf(test.left, holds), ...partsOf(test.right, holds)] : [{ test, holds }];
}

/** What a statement shows to those after it. @param {Node} node @returns {Fact[]} */
function shownBy(node) {
  if (!ts.isIfStatement(node)) return [];
  if (leaves(node.thenStatement)) return [...partsOf(node.expression, false), ...(node.elseStatement ? shownBy(node.elseStatement) : [])];
  return leaves(node.elseStatement) ? partsOf(node.expression, true) : [];
}

/** The statements before `node` in its list. @param {Node} node @returns {Node[]} */
export const earlierThan = (node) => (node.parent.statements?.includes(node) ? [...node.parent.statements].filter(({ end }) => end <= node.pos) : []);

/** @param {Node} node @returns {Fact[]} What the node around it shows. */
function shownTo(node) {
  const { parent } = node;
  if (node === parent.thenStatement || node === parent.elseStatement) return partsOf(parent.expression, node === parent.thenStatement);
  if (node === parent.whenTrue || node === parent.whenFalse) return partsOf(parent.condition, node === parent.whenTrue);
  if (node === parent.right && ["&&", "||"].includes(operatorOf(parent) ?? "")) return partsOf(parent.left, operatorOf(parent) === "&&");
  const condition = ts.isWhileStatement(parent) ? parent.expression : ts.isForStatement(parent) && parent.condition;
  return condition && node === parent.statement ? partsOf(condition, true) : earlierThan(node).reverse().flatMap(shownBy);
}

/** The nearest come first. They may no longer be true there: see `effects.mjs`. @param {Node} node @returns {Fact[]} */
export function factsAt(node) {
  // A function declaration can be called before the code above it has run.
  return !node.parent || ts.isFunctionDeclaration(node) ? [] : [...shownTo(node), ...factsAt(node.parent)];
}
