// Shows that an index is a whole number inside its array or string.
/** @import { Node } from "../../typed/program.mjs" */
import { ts } from "../../scriptc/compiler.mjs";
import { isOfKind } from "../../typed/kinds.mjs";
import { integerOf, literalsOf, writesTo } from "../../typed/literals.mjs";
import { callAt, pathOf } from "../../typed/names.mjs";
import { access, bare, declarationOf, operatorOf, valueOf } from "../../typed/program.mjs";
import { callsOnItsLike, changesOf, isSame, mayChange, shorteningsOf } from "./effects.mjs";
import { factsAt } from "./facts.mjs";
import { groupsIn } from "./patterns.mjs";

/** @typedef {{ base?: Node, plus: number }} Sum A variable or a length, or nothing, plus a whole number. */
/** @typedef {{ low: Sum, high: Sum, since?: Node }} Order `low <= high`, as of the end of `since`. */

const SEARCHES = /^(Array|String)\.(findIndex|findLastIndex|indexOf|lastIndexOf)$/;
const GIVES_INDEX = /^Array\.(every|filter|find\w*|flatMap|forEach|map|some)$/;

/** The array or string whose length `node` is. @param {Node | undefined} node @returns {Node | undefined} */
function measured(node) {
  const member = node && access(node);
  return member?.name === "length" && isOfKind(member.object, "Array", "string", "tuple") ? member.object : undefined;
}

/** @param {Node} expression @returns {Sum} */
export function sumOf(expression) {
  const node = bare(expression);
  const [value, operator] = [integerOf(node), operatorOf(node)];
  if (value !== undefined) return { plus: value };
  const step = ts.isBinaryExpression(node) && (operator === "+" || operator === "-") ? integerOf(node.right) : undefined;
  return step === undefined ? { base: node, plus: 0 } : shifted(sumOf(node.left), operator === "+" ? step : -step);
}

/** @type {(sum: Sum, by: number) => Sum} */
const shifted = ({ base, plus }, by) => ({ base, plus: plus + by });

/** A length needs no node of its own, so `lengthOf` makes one up. @param {Node} list @returns {Sum} */
const lengthOf = (list) => ({ base: { lengthOf: list }, plus: 0 });

/** @param {Node | undefined} base @returns {Node | undefined} */
const listOf = (base) => base?.lengthOf ?? measured(base);

/** @type {(one: Node | undefined, other: Node | undefined) => boolean} */
function isSameBase(one, other) {
  if (!one || !other || one === other) return one === other;
  const [first, second] = [listOf(one), listOf(other)];
  return first && second ? first === second || isSame(first, second) : !first && !second && isSame(one, other);
}

/** The call that gives a parameter the index of each item. @param {Node} declaration */
function loopGiving(declaration) {
  const call = ts.isParameter(declaration) && declaration.parent.parameters[1] === declaration ? callAt(declaration.parent.parent) : undefined;
  return call && GIVES_INDEX.test(call.name) && writesTo(declaration).length === 0 ? call : undefined;
}

/** What a write adds to its variable, if that is a fixed whole number. @param {Node} write */
function stepOf(write) {
  const operator = operatorOf(write) ?? "";
  const size = operator.length === 2 && "+-".includes(operator[0]) ? (write.right ? integerOf(write.right) : 1) : undefined;
  return size === undefined || operator[0] === "+" ? size : -size;
}

/** @param {Node | undefined} base @param {Set<Node>} [seen] @returns {boolean} */
function isWhole(base, seen = new Set()) {
  if (!base || listOf(base) || SEARCHES.test(callAt(base)?.name ?? "")) return true;
  const declaration = ts.isIdentifier(base) ? declarationOf(base) : undefined;
  if (!declaration || seen.has(declaration)) return false;
  if (loopGiving(declaration)) return true;
  const isCounter = ts.isVariableDeclaration(declaration) && declaration.initializer && writesTo(declaration).every((write) => stepOf(write) !== undefined);
  return Boolean(isCounter && isWhole(sumOf(declaration.initializer).base, seen.add(declaration)));
}

/** The fewest items that the array which `list` names was made with. @param {Node} list @returns {Sum | undefined} */
function firstLength(list) {
  const made = valueOf(list);
  const call = callAt(made);
  if (ts.isArrayLiteralExpression(made)) return { plus: made.elements.filter((/** @type {Node} */ each) => !ts.isSpreadElement(each)).length };
  if (ts.isStringLiteralLike(made)) return { plus: made.text.length };
  if (pathOf(made) === "process.argv") return { plus: 2 };
  if (call?.name === "String.split") return call.args.length === 1 && literalsOf(call.args[0])?.every(Boolean) ? { plus: 1 } : undefined;
  if (call?.name === "String.match" || call?.name === "RegExp.exec") return { plus: 1 + groupsIn(call.name === "String.match" ? call.args[0] : call.receiver) };
  const size = call?.name === "Array.fill" ? callAt(bare(call.receiver)) : undefined;
  return size?.name === "Array" && size.args.length === 1 ? sumOf(size.args[0]) : undefined;
}

/** What the way in which a number is made shows of it. @param {Node} base @returns {Order[]} */
function ordersOf(base) {
  const [self, list] = [{ base, plus: 0 }, listOf(base)];
  if (list) {
    const [first, since] = [firstLength(list), valueOf(list)];
    // The name of a fresh array is itself the end of its making.
    return [{ low: { plus: 0 }, high: self }, ...(first ? [{ low: first, high: self, since: since === bare(list) && !pathOf(since) ? undefined : since }] : [])];
  }
  const search = callAt(base);
  if (search && SEARCHES.test(search.name)) {
    const isFound = search.name.startsWith("Array") || literalsOf(search.args[0])?.every(Boolean);
    return [{ low: { plus: -1 }, high: self }, ...(isFound ? [{ low: shifted(self, 1), high: lengthOf(search.receiver), since: base }] : [])];
  }
  const declaration = ts.isIdentifier(base) ? declarationOf(base) : undefined;
  const loop = declaration && loopGiving(declaration);
  if (loop) return [{ low: { plus: 0 }, high: self }, { low: shifted(self, 1), high: lengthOf(loop.receiver), since: declaration }];
  if (!declaration?.initializer || !ts.isVariableDeclaration(declaration)) return [];
  const [start, steps] = [sumOf(declaration.initializer), writesTo(declaration).map(stepOf)];
  const fixed = { base: { counter: declaration, self: base }, plus: 0 };
  return [
    ...(steps.every((step) => step !== undefined && step >= 0) ? [{ low: start, high: fixed, since: declaration }] : []),
    ...(steps.every((step) => step !== undefined && step <= 0) ? [{ low: fixed, high: start, since: declaration }] : []),
  ];
}

/** @type {(fact: import("./facts.mjs").Fact) => Order[]} */
function ordersIn({ test, holds }) {
  if (measured(test)) return holds ? [{ low: { plus: 1 }, high: sumOf(test), since: test }] : [];
  if (!ts.isBinaryExpression(test) || !isOfKind(test.left, "number") || !isOfKind(test.right, "number")) return [];
  const [left, right, operator] = [sumOf(test.left), sumOf(test.right), operatorOf(test)?.replace(/^([=!]=)=/, "$1") ?? ""];
  // Only for whole numbers, which are never NaN, does a failed test show its opposite, and `<` leave a gap of 1.
  if (!isWhole(left.base) || !isWhole(right.base)) return [];
  const shown = holds ? operator : { "<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==" }[operator];
  /** @type {(low: Sum, gap: number, high: Sum) => Order} */
  const order = (low, gap, high) => ({ low: shifted(low, gap), high, since: test });
  const isAboveLeast = shown === "!=" && !right.base && isAtMost(right, left, test, []);
  return {
    "<": [order(left, 1, right)], "<=": [order(left, 0, right)], ">": [order(right, 1, left)], ">=": [order(right, 0, left)],
    "==": [order(left, 0, right), order(right, 0, left)], "!=": isAboveLeast ? [order(right, 1, left)] : [],
  }[shown ?? ""] ?? [];
}

/** What could undo an order, on its low or its high side. @type {(sum: Sum, isHigh: boolean) => Node[]} */
function undoing({ base }, isHigh) {
  const list = listOf(base);
  // A search's result, and a counter's start, are history.
  if (!base || base.counter || (!list && callAt(base))) return [];
  if (!list) return changesOf(base).filter((write) => (isHigh ? !(Number(stepOf(write)) >= 0) : !(Number(stepOf(write)) <= 0)));
  if (isOfKind(list, "string")) return changesOf(list);
  return isHigh ? shorteningsOf(list) : [...changesOf(list), ...callsOnItsLike(list, ["Array.push", "Array.splice", "Array.unshift"])];
}

/** Whether `low <= high` at `place`, by a chain of at most `depth` known orders.
 * @type {(low: Sum, high: Sum, place: Node, tested: Order[], depth?: number) => boolean} */
function isAtMost(low, high, place, tested, depth = 4) {
  if (isSameBase(low.base, high.base)) return low.plus <= high.plus;
  if (depth === 0) return false;
  const plain = (/** @type {Sum} */ sum) => (sum.base?.counter ? { ...sum, base: sum.base.self } : sum);
  const holds = (/** @type {Order} */ order) => {
    const changes = [...undoing(order.low, false), ...undoing(order.high, true)];
    const isElsewhere = order.since?.getSourceFile() !== place.getSourceFile() || order.since.end > place.end;
    return !order.since || (isElsewhere ? changes.length === 0 : !mayChange(order.since, place, changes));
  };
  const known = [...tested, ...[low.base, high.base].flatMap((base) => (base ? ordersOf(base) : []))];
  return known.some((order) => {
    const [from, to] = [plain(order.low), plain(order.high)];
    if (low.base && isSameBase(from.base, low.base) && isAtMost(shifted(to, low.plus - from.plus), high, place, tested, depth - 1)) return holds(order);
    return Boolean(high.base) && isSameBase(to.base, high.base) && isAtMost(low, shifted(from, high.plus - to.plus), place, tested, depth - 1) && holds(order);
  });
}

/** @type {(low: Sum, high: Sum, place: Node) => boolean} */
const isShown = (low, high, place) => isAtMost(low, high, place, factsAt(place).flatMap(ordersIn));

/** @type {(node: Node, place?: Node) => boolean} Whether it is a whole number that is not negative. */
export const isNatural = (node, place = node) => isWhole(sumOf(node).base) && isShown({ plus: 0 }, sumOf(node), place);

/** @type {(list: Node, place: Node) => boolean} */
export const hasItems = (list, place) => isShown({ plus: 1 }, lengthOf(list), place);

/** Whether `list` has an item at `index` once `place` has been worked out. @type {(list: Node, index: Node | number, place: Node) => boolean} */
export function isInRange(list, index, place) {
  if (typeof index === "number") return isShown({ plus: index + 1 }, lengthOf(list), place);
  const node = bare(index);
  if (operatorOf(node) === "%") return isNatural(node.left, place) && isSameBase(bare(node.right), lengthOf(list).base) && hasItems(list, place);
  return isNatural(node, place) && isShown(shifted(sumOf(node), 1), lengthOf(list), place);
}
