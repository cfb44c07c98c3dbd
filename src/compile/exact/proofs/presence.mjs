// Shows that a value which the types take for granted is there, or that the code is ready for it to be missing.
/** @import { Node } from "../../typed/program.mjs" */
import { ts } from "../../scriptc/compiler.mjs";
import { isOfKind, kindsOf } from "../../typed/kinds.mjs";
import { integerOf, literalsOf, writeOf } from "../../typed/literals.mjs";
import { callAt, useAt } from "../../typed/names.mjs";
import { bare, hasModifier, isConstant, operatorOf, referencesTo, typeOf, valueOf } from "../../typed/program.mjs";
import { callsOnItsLike, changesOf, isSame, mayChange, shorteningsOf } from "./effects.mjs";
import { earlierThan, factsAt } from "./facts.mjs";
import { hasItems, isInRange } from "./ranges.mjs";

const STREAMS = ["ChildProcess.stdin", "ChildProcess.stdout", "ChildProcess.stderr"];
const TAKES_MISSING = /^(Boolean|Number|String|console\.\w+)$/;

/** @param {Node} node */
const withParentheses = (node) => {
  let outer = node;
  while (ts.isParenthesizedExpression(outer.parent)) outer = outer.parent;
  return outer;
};

/** Whether only the truth of `node` counts. @param {Node} node @returns {boolean} */
export function isOnlyTested(node) {
  const outer = withParentheses(node);
  const { parent } = outer;
  if (["&&", "||"].includes(operatorOf(parent) ?? "")) return isOnlyTested(parent);
  const isCondition = (ts.isIfStatement(parent) || ts.isWhileStatement(parent) || ts.isDoStatement(parent)) && parent.expression === outer;
  return isCondition || parent.condition === outer || operatorOf(parent) === "!";
}

/** Whether two reads give the same item, as both are of one place and nothing changes it. @type {(one: Node, other: Node) => boolean} */
function isSameItem(one, other) {
  const [a, b] = [bare(one), bare(other)];
  if (!ts.isElementAccessExpression(a) || !ts.isElementAccessExpression(b)) return ts.isIdentifier(a) && isSame(a, b);
  const index = integerOf(a.argumentExpression);
  const isSameIndex = index === undefined ? isSame(a.argumentExpression, b.argumentExpression) : index === integerOf(b.argumentExpression);
  return isSame(a.expression, b.expression) && isSameIndex && !mayChange(a, b, [...shorteningsOf(a.expression), ...changesOf(a.argumentExpression)]);
}

/** Whether a test on the way has shown that `node` is not undefined. @param {Node} node */
function isTested(node) {
  return factsAt(node).some(({ test, holds }) => {
    const operator = operatorOf(test)?.slice(0, 2);
    if (operator !== "==" && operator !== "!=") return holds && isSameItem(test, node);
    const isEqual = holds === (operator === "==");
    const isUndefined = isOfKind(test.right, "undefined") || (isOfKind(test.right, "null") && operatorOf(test) === operator);
    return isSameItem(test.left, node) && (isEqual ? Boolean(literalsOf(test.right)) : isUndefined);
  });
}

/** Whether `node` may be undefined, whatever its type says, and the code still do what it does in Node. @param {Node} node @returns {boolean} */
export function mayBeMissing(node) {
  const outer = withParentheses(node);
  const { parent } = outer;
  const operator = operatorOf(parent) ?? "";
  if (["===", "!==", "==", "!="].includes(operator) || isOnlyTested(outer) || isTested(node)) return true;
  if (["??", "||"].includes(operator)) return parent.left === outer || mayBeMissing(parent);
  if (parent.questionDotToken && parent.expression === outer) return mayBeMissing(endOfChain(parent));
  if (ts.isVariableDeclaration(parent)) return isConstant(parent) && !parent.type && !hasModifier(parent.parent.parent, "Export") && isReadyFor(parent);
  return ts.isTemplateSpan(parent) || ts.isSwitchStatement(parent) || (parent.arguments?.includes(outer) && TAKES_MISSING.test(callAt(parent)?.name ?? ""));
}

/** @param {Node} link @returns {Node} */
const endOfChain = (link) => (link.parent.expression === link && link.parent.flags & ts.NodeFlags.OptionalChain ? endOfChain(link.parent) : link);

/** Whether each use of a constant is ready for it to be undefined. @param {Node} declaration */
export const isReadyFor = (declaration) => referencesTo(declaration).every(mayBeMissing);

/** Whether `map.set(key, …)` has run, or `map.has(key)` has passed, on the way to `map.get(key)`. @param {import("../../typed/names.mjs").Use} get */
function hasKey({ node, receiver, args: [key] }) {
  const isOf = (/** @type {Node} */ call, /** @type {string} */ name) => {
    const use = callAt(bare(call));
    const isSameKey = use?.name === name && (isSame(use.args[0], key) || (ts.isStringLiteralLike(key) && use.args[0].text === key.text));
    return Boolean(use && isSameKey && isSame(use.receiver, receiver));
  };
  /** @type {(statement: Node) => boolean} */
  const sets = (statement) => {
    if (ts.isBlock(statement)) return statement.statements.length === 1 && sets(statement.statements[0]);
    if (!ts.isIfStatement(statement)) return ts.isExpressionStatement(statement) && isOf(statement.expression, "Map.set");
    return operatorOf(statement.expression) === "!" && isOf(statement.expression.operand, "Map.has") && sets(statement.thenStatement);
  };
  const proofs = factsAt(node).filter(({ test, holds }) => holds && isOf(test, "Map.has")).map(({ test }) => test);
  for (let inner = node; inner.parent && !ts.isFunctionDeclaration(inner); inner = inner.parent) proofs.push(...earlierThan(inner).filter(sets));
  const changes = [...changesOf(receiver), ...changesOf(key), ...callsOnItsLike(receiver, ["Map.delete", "Map.clear"])];
  return proofs.some((proof) => !mayChange(proof, node, changes));
}

/** Whether the child was started with a pipe for that stream. @type {(child: Node, descriptor: number) => boolean} */
function hasPipe(child, descriptor) {
  const spawn = callAt(valueOf(child));
  const stdio = spawn?.args.at(-1)?.properties?.find((/** @type {Node} */ { name }) => name?.text === "stdio")?.initializer;
  const choice = stdio && ts.isArrayLiteralExpression(bare(stdio)) ? bare(stdio).elements[descriptor] : stdio;
  return spawn?.name === "child_process.spawn" && (!choice || literalsOf(choice)?.join() === "pipe");
}

/** Whether `node`, which the code asserts with `!` or a cast, is neither null nor undefined. @param {Node} expression */
export function isPresent(expression) {
  const node = bare(expression);
  const use = callAt(node) ?? useAt(node);
  if (writeOf(node) || !kindsOf(typeOf(node)).some((kind) => kind === "null" || kind === "undefined")) return true;
  if (!use?.receiver) return false;
  if (STREAMS.includes(use.name)) return hasPipe(use.receiver, STREAMS.indexOf(use.name));
  if (use.name === "Map.get") return hasKey(use);
  const place = use.name === "Array.at" ? integerOf(use.args[0]) : undefined;
  if (place !== undefined) return isInRange(use.receiver, place < 0 ? -place - 1 : place, use.member);
  return use.name === "IncomingMessage.url" || (["Array.pop", "Array.shift"].includes(use.name) && hasItems(use.receiver, use.member));
}
