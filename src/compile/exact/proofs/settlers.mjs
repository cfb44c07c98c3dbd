// Where a promise's `resolve` and `reject` may be kept. A call that waits for ever is freed once they are gone, which
// never happens if that very call holds them. That leaks, unless there is only one such place in the whole run.
/** @import { Node } from "../../typed/program.mjs" */
import { ts } from "../../scriptc/compiler.mjs";
import { kindsOf } from "../../typed/kinds.mjs";
import { callAt } from "../../typed/names.mjs";
import {
  above, access, allCode, bare, contains, declarationOf, functionOf, isAssignment, isCall, isFunction, operatorOf, referencesTo, typeOf, whole,
} from "../../typed/program.mjs";
import { isLoop } from "./effects.mjs";

const KEEPS_ITS_ARGUMENTS = /^(Array\.(fill|push|splice|unshift)|Map\.set|Set\.add)$/;

/** @param {Node} node */
const isCallee = (node) => isCall(whole(node).parent) && whole(node).parent.expression === whole(node);

/** Whether each use of a function or a class is a call that is made at most once. @type {(declaration: Node, seen: Node[]) => boolean} */
function isCalledOnceEach(declaration, seen) {
  const isExpression = ts.isArrowFunction(declaration) || ts.isFunctionExpression(declaration);
  const { parent } = isExpression ? whole(declaration) : declaration;
  const uses = !isExpression ? referencesTo(declaration) : ts.isVariableDeclaration(parent) ? referencesTo(parent) : [declaration];
  const isCalled = (/** @type {Node} */ use) => isCallee(use) || callAt(whole(use).parent)?.name === "Promise";
  return !seen.includes(declaration) && !ts.isMethodDeclaration(declaration) && !ts.isAccessor(declaration)
    && uses.every((use) => isCalled(use) && runsFewTimes(use, [...seen, declaration]));
}

/** Whether the source puts a bound on how often `node` runs. @type {(node: Node, seen?: Node[]) => boolean} */
function runsFewTimes(node, seen = []) {
  const owner = above(node, (outer) => isLoop(outer) || isFunction(outer) || ts.isPropertyDeclaration(outer));
  if (!owner || isLoop(owner)) return !owner;
  return isCalledOnceEach(ts.isConstructorDeclaration(owner) || ts.isPropertyDeclaration(owner) ? owner.parent : owner, seen);
}

/** Whether a variable, or a member of what one holds, exists only a few times. @param {Node} place @returns {boolean} */
function isOneOfFew(place) {
  const node = bare(place);
  if (node.kind === ts.SyntaxKind.ThisKeyword) return isCalledOnceEach(above(node, ts.isClassDeclaration) ?? node, []);
  if (access(node)) return isOneOfFew(node.expression);
  const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  return Boolean(declaration && ts.isVariableDeclaration(declaration)) && runsFewTimes(declaration);
}

/** Where the function is not known, it may be any that takes such a value there. @param {Node} argument @returns {Node[]} */
function parametersTaking(argument) {
  const { expression, arguments: all } = argument.parent;
  const known = ts.isIdentifier(expression) && functionOf(expression);
  const atItsPlace = (/** @type {Node} */ { parameters }) => parameters[all.indexOf(argument)] ?? parameters.find((/** @type {Node} */ each) => each.dotDotDotToken) ?? [];
  const fits = (/** @type {Node} */ { name, dotDotDotToken }) => dotDotDotToken || kindsOf(typeOf(name)).some((kind) => ["generic", ...kindsOf(typeOf(argument))].includes(kind));
  return known ? [known].flatMap(atItsPlace) : allCode().filter(isFunction).flatMap(atItsPlace).filter(fits);
}

/** Where the value of `node` goes next: expressions and declarations. Nothing if it may be kept for good.
 * @param {Node} node @returns {Node[] | undefined} */
function onwardFrom(node) {
  const outer = whole(node);
  const { parent } = outer;
  if (isCallee(node) || ts.isExpressionStatement(parent)) return [];
  if (isCall(parent)) {
    const use = callAt(parent);
    if (use) return !KEEPS_ITS_ARGUMENTS.test(use.name) || isOneOfFew(use.receiver) ? [] : undefined;
    const parameters = parametersTaking(outer);
    return parameters.every(({ name, dotDotDotToken }) => ts.isIdentifier(name) && !dotDotDotToken) ? parameters : undefined;
  }
  if (isAssignment(parent)) return parent.left === outer || isOneOfFew(parent.left) ? [] : undefined;
  if (ts.isVariableDeclaration(parent)) return ts.isIdentifier(parent.name) ? [parent] : undefined;
  if (ts.isPropertyAssignment(parent) || ts.isShorthandPropertyAssignment(parent)) return [parent.parent];
  const passesOn = ts.isArrayLiteralExpression(parent) || ts.isConditionalExpression(parent) || access(parent) || ["&&", "??", "||"].includes(operatorOf(parent) ?? "");
  if (passesOn) return [parent];
  return operatorOf(parent) || ts.isIfStatement(parent) ? [] : undefined;
}

/** The uses of a name, and the functions that hold it because they use it. @param {Node} declaration */
function holdersOf(declaration) {
  /** @type {(node: Node) => Node[]} */
  const withClosures = (node) => {
    const closure = above(node, isFunction);
    return closure && !contains(closure, declaration) ? [node, ...withClosures(closure)] : [node];
  };
  return referencesTo(declaration).flatMap(withClosures);
}

/** @param {Node} executor The function that `new Promise` is given. */
export function settlersAreLetGo(executor) {
  const holders = new Set(executor.parameters);
  for (const holder of holders) {
    const isName = ts.isParameter(holder) || ts.isVariableDeclaration(holder) || ts.isFunctionDeclaration(holder);
    const onward = isName ? holdersOf(holder) : ts.isMethodDeclaration(holder) ? [holder.parent] : onwardFrom(holder);
    if (!onward) return false;
    for (const next of onward) holders.add(next);
  }
  return true;
}
