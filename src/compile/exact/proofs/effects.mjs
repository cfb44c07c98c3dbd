// What code may do to a variable, a field or an array between two places.
/** @import { Node } from "../../typed/program.mjs" */
import { ts } from "../../scriptc/compiler.mjs";
import { heldBy, kindsOf } from "../../typed/kinds.mjs";
import { writeOf, writesTo } from "../../typed/literals.mjs";
import { callAt, useAt } from "../../typed/names.mjs";
import { above, access, allCode, bare, codeIn, contains, declarationOf, functionOf, isCall, isFunction, remembered, typeOf } from "../../typed/program.mjs";

/** The parts of the library that call their callbacks before they return. */
const CALLS_AT_ONCE = /^(Array|Map|Set)\.|^Promise$/;
/** These may call any listener. */
const RUNS_ANYTHING = /^#island\.|\.emit$/;
const SHRINKS = ["Array.pop", "Array.shift", "Array.splice"];

/** @param {Node} node */
export const isLoop = (node) => [ts.isDoStatement, ts.isForOfStatement, ts.isForStatement, ts.isWhileStatement].some((is) => is(node));

/** @param {Node} node */
export const waits = (node) => ts.isAwaitExpression(node) || Boolean(ts.isForOfStatement(node) && node.awaitModifier);

/** The code that runs with `root`, without the functions and instance fields that it only defines. @param {Node} root */
export const ownCode = (root) => codeIn(root, (node) => isFunction(node) || (ts.isPropertyDeclaration(node) && !isStatic(node)));

/** @param {Node} member */
const isStatic = (member) => ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Static;

/** @type {() => Map<string, Node[]>} */
const membersByName = remembered(() => Map.groupBy(
  allCode().filter((node) => isFunction(node) && (ts.isMethodDeclaration(node) || ts.isAccessor(node))),
  (member) => member.name.text,
));

/** What `new` runs. @param {Node | undefined} declaration @returns {Node[]} */
function constructorsOf(declaration) {
  if (!declaration || !ts.isClassDeclaration(declaration) || declaration.getSourceFile().isDeclarationFile) return [];
  const own = declaration.members.filter((/** @type {Node} */ each) => ts.isConstructorDeclaration(each) || ts.isPropertyDeclaration(each));
  return [...own, ...constructorsOf(baseOf(declaration))];
}

/** @param {Node} declaration A class. @returns {Node | undefined} */
export function baseOf(declaration) {
  const clause = declaration.heritageClauses?.find((/** @type {Node} */ { token }) => token === ts.SyntaxKind.ExtendsKeyword);
  return clause && declarationOf(clause.types[0].expression);
}

/** The program's functions that a node calls. `undefined` among them stands for any. @param {Node} node @returns {(Node | undefined)[]} */
function calledBy(node) {
  if (ts.isPropertyAccessExpression(node)) return (membersByName().get(node.name.text) ?? []).filter(ts.isAccessor);
  if (!isCall(node)) return [];
  const use = callAt(node);
  if (use && RUNS_ANYTHING.test(use.name)) return [undefined];
  if (use) return CALLS_AT_ONCE.test(use.name) ? use.args.filter((each) => kindsOf(typeOf(each)).includes("function")).map(functionOf) : [];
  const callee = bare(node.expression);
  if (callee.kind === ts.SyntaxKind.SuperKeyword) return constructorsOf(baseOf(above(node, ts.isClassDeclaration)));
  const declaration = declarationOf(callee);
  if (declaration && ts.isClassDeclaration(declaration) && !declaration.getSourceFile().isDeclarationFile) return constructorsOf(declaration);
  if (declaration && ts.isMethodDeclaration(declaration)) return membersByName().get(declaration.name.text) ?? [undefined];
  const settlesPromise = declaration && ts.isParameter(declaration) && callAt(declaration.parent.parent)?.name === "Promise";
  return settlesPromise ? [] : [functionOf(callee)];
}

/** The code of the functions that these nodes may run, at any depth. `isOpen` says that they may run any other too.
 * @param {Node[]} nodes */
export function runBy(nodes) {
  const functions = new Set(nodes.flatMap(calledBy));
  /** @type {Node[]} */
  const code = [];
  for (const each of functions) {
    for (const node of each ? ownCode(each) : []) {
      code.push(node);
      for (const called of calledBy(node)) functions.add(called);
    }
  }
  return { code, isOpen: functions.has(undefined) };
}

/** Whether two expressions name the same variable, or the same path of fields from one. @type {(one: Node, other: Node) => boolean} */
export function isSame(one, other) {
  const [a, b] = [bare(one), bare(other)];
  if (ts.isIdentifier(a)) return ts.isIdentifier(b) && declarationOf(a) === declarationOf(b);
  const [first, second] = [access(a), access(b)];
  if (!first || !second) return a.kind === ts.SyntaxKind.ThisKeyword && b.kind === a.kind;
  // A getter may give another value each time.
  return first.name === second.name && calledBy(a).length === 0 && isSame(first.object, second.object);
}

/** @type {() => Map<string, Node[]>} */
const fieldWrites = remembered(() => Map.groupBy(
  allCode().filter((node) => (ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node)) && writeOf(node)),
  (target) => access(target)?.name ?? (kindsOf(typeOf(target.expression)).includes("Array") ? "" : "*"),
));

/** The assignments after which a variable or a path of fields may have another value. @param {Node} reference @returns {Node[]} */
export function changesOf(reference) {
  const node = bare(reference);
  const member = access(node);
  if (!member) return ts.isIdentifier(node) ? writesTo(declarationOf(node)) : [];
  // A constructor sets the fields of an object that nothing else has yet.
  const isFirst = (/** @type {Node} */ target) => {
    const owner = above(target, isFunction);
    return owner && ts.isConstructorDeclaration(owner) && target.expression.kind === ts.SyntaxKind.ThisKeyword && !contains(owner, node);
  };
  const targets = [member.name, "*"].flatMap((name) => fieldWrites().get(name) ?? []);
  return [...targets.filter((target) => !isFirst(target)).map(writeOf), ...changesOf(member.object)];
}

/** The calls and assignments of these names that may be made on the same collection as `collection`.
 * @param {Node} collection @param {string[]} names @returns {Node[]} */
export function callsOnItsLike(collection, names) {
  const heldKinds = (/** @type {Node} */ node) => heldBy(typeOf(node)).flatMap(kindsOf);
  const own = heldKinds(collection);
  const isLike = (/** @type {string[]} */ kinds) => [own, kinds].some((each) => each.includes("generic")) || kinds.some((kind) => own.includes(kind));
  return libraryChanges().filter(({ name, receiver }) => names.includes(name) && isLike(heldKinds(receiver))).map(({ node }) => node);
}

/** @type {() => import("../../typed/names.mjs").Use[]} */
const libraryChanges = remembered(() => allCode().flatMap((node) => useAt(node) ?? []).filter(({ receiver, form }) => receiver && form !== "read"));

/** What may make an array shorter, or put another in its place. @param {Node} list */
export const shorteningsOf = (list) => [...changesOf(list), ...callsOnItsLike(list, [...SHRINKS, "Array.length"])];

/** The code that may run after `start` has ended and before `end` has. @type {(start: Node, end: Node) => Node[]} */
function between(start, end) {
  let scope = end;
  /** A loop that does not hold `start` may have gone round many times. @type {Node | undefined} */
  let loop;
  for (; !contains(scope, start); scope = scope.parent) if (isLoop(scope)) loop = scope;
  if (ts.isForStatement(scope) && contains(scope.initializer ?? end, start) && !contains(end, start)) loop = scope;
  const isAside = (/** @type {Node} */ node) => {
    const { parent } = node;
    if (contains(node, end) || (loop && contains(loop, node))) return false;
    const isBranch = node === parent.thenStatement || node === parent.elseStatement;
    const last = ts.isBlock(node) ? node.statements[node.statements.length - 1] : node;
    const isSkipped = isBranch && !contains(node, start) && (contains(parent, end) || (last && ts.isReturnStatement(last)));
    return isSkipped || node === parent.incrementor;
  };
  const code = codeIn(scope, (node) => (isFunction(node) && !contains(node, end)) || isAside(node));
  return code.filter((node) => (node.end > start.end && node.end <= end.end && !contains(node, end)) || (loop && contains(loop, node) && node.end > start.end));
}

/** Whether a function that is called or that runs meanwhile may make one of the changes, on the way from `start` to `end`.
 * @type {(start: Node, end: Node, changes: Node[]) => boolean} */
export function othersMayChange(start, end, changes) {
  if (changes.length === 0) return false;
  if (above(start, isFunction) !== above(end, isFunction)) return true;
  const passed = between(start, end);
  const { code, isOpen } = runBy(passed);
  return isOpen || passed.some(waits) || code.some((node) => changes.includes(node));
}

/** Whether anything may make one of the changes on that way. @type {(start: Node, end: Node, changes: Node[]) => boolean} */
export function mayChange(start, end, changes) {
  if (changes.length === 0) return false;
  const isCallback = above(start, isFunction) !== above(end, isFunction);
  return isCallback || between(start, end).some((node) => changes.includes(node)) || othersMayChange(start, end, changes.filter(isShared));
}

/** Whether a change can be made by other code than the function whose variable it changes. @param {Node} change */
export function isShared(change) {
  const target = bare(change.left ?? change.operand ?? change);
  return !ts.isIdentifier(target) || above(declarationOf(target), isFunction) !== above(change, isFunction);
}
