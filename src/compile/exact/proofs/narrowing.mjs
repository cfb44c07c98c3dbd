// TypeScript keeps a variable's narrowed type across calls that may change it. Compiled code would then read one
// kind of value as another.
/** @import { Node } from "../../typed/program.mjs" */
import { ts } from "../../scriptc/compiler.mjs";
import { armsOf, kindOf, PRIMITIVES } from "../../typed/kinds.mjs";
import { writeOf } from "../../typed/literals.mjs";
import { useAt } from "../../typed/names.mjs";
import { above, allCode, checker, codeIn, declarationOf, isFunction, operatorOf, remembered, typeOf } from "../../typed/program.mjs";
import { changesOf, isSame, isShared, othersMayChange, waits } from "./effects.mjs";
import { earlierThan } from "./facts.mjs";

/** The members of the library that change by themselves. */
const LIVE = /\.(exitCode|signalCode)$/;

/** @param {any} type */
const formsOf = (type) => [...new Set(armsOf(type).map((arm) => (PRIMITIVES.includes(kindOf(arm)) ? kindOf(arm) : arm.id)))].sort().join();

/** @param {Node} node */
function isNarrowed(node) {
  const symbol = ts.isPropertyAccessExpression(node) ? checker.getSymbolAtLocation(node.name) : undefined;
  const declared = symbol ? checker.getTypeOfSymbol(symbol) : declarationOf(node)?.name && typeOf(declarationOf(node).name);
  return Boolean(declared) && formsOf(declared) !== formsOf(typeOf(node));
}

/** The first place in `root` that names the reference, or the end of a statement that only sets it.
 * @type {(root: Node, reference: Node) => Node | undefined} */
function mentionIn(root, reference) {
  const first = ts.isExpressionStatement(root) ? root.expression : root;
  if (operatorOf(first) === "=" && isSame(first.left, reference)) return root;
  const declaration = ts.isIdentifier(reference) ? declarationOf(reference) : undefined;
  return codeIn(root, isFunction).find((node) => node === declaration || (node.kind === reference.kind && isSame(node, reference)));
}

/** The nearest mention that every way to the reference passes. An earlier narrowing is checked at that mention.
 * @param {Node} reference @returns {Node | undefined} */
function lastMention(reference) {
  for (let node = reference; node.parent && !isFunction(node); node = node.parent) {
    const { parent } = node;
    const isTest = ts.isIfStatement(parent) || ts.isWhileStatement(parent) || ts.isSwitchStatement(parent);
    const test = isTest ? parent.expression : parent.condition ?? (node === parent.right ? parent.left : undefined);
    const earlier = test && test.end <= node.pos ? [test] : earlierThan(node).reverse();
    for (const root of earlier) if (!isFunction(root) && mentionIn(root, reference)) return mentionIn(root, reference);
  }
  return undefined;
}

/** @type {() => Node[]} */
const allWaits = remembered(() => allCode().filter(waits));

/** Whether a variable or a field has the type that TypeScript says that it has there. @param {Node} node */
export function keepsItsType(node) {
  const isLive = LIVE.test(useAt(node)?.name ?? "");
  const changes = [...changesOf(node).filter(isShared), ...(isLive ? allWaits() : [])];
  if (changes.length === 0 || operatorOf(writeOf(node) ?? node) === "=" || !isNarrowed(node)) return true;
  const mention = lastMention(node);
  return Boolean(mention) && above(mention, isFunction) === above(node, isFunction) && !othersMayChange(mention, node, changes);
}
