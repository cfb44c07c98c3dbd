// The conditions under which rows of the library's list are exact. Each gives the reason why it is not met, or nothing.
/** @import { Use } from "../typed/names.mjs" */
/** @import { Node } from "../typed/program.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { supplierOf } from "../supplied/rewrite.mjs";
import { givesPromise, heldBy, isOfKind, kindsOf, PRIMITIVES, resultKindsOf } from "../typed/kinds.mjs";
import { integerOf, literalsOf } from "../typed/literals.mjs";
import { callAt, useAt } from "../typed/names.mjs";
import { above, access, bare, functionOf, isAssignment, typeOf, whole } from "../typed/program.mjs";
import { isBetweenCharacters, isNarrow, isNarrowLiteral, isUsedHarmlessly } from "./proofs/cuts.mjs";
import { isLoop, isSame, ownCode, runBy, shorteningsOf } from "./proofs/effects.mjs";
import { hasNarrowTextOnly } from "./proofs/outside_text.mjs";
import { fillsEveryGroup, groupsIn, keepsCharactersWhole, patternOf } from "./proofs/patterns.mjs";
import { isOnlyTested } from "./proofs/presence.mjs";
import { hasItems, isNatural } from "./proofs/ranges.mjs";
import { settlersAreLetGo } from "./proofs/settlers.mjs";

/** @typedef {(use: Use) => string | undefined} Condition */

export const CUTS = "it may cut a character such as an emoji in two";

/** @type {(reason: string, holds: (use: Use) => unknown) => Condition} */
export const condition = (reason, holds) => (use) => (holds(use) ? undefined : reason);

/** For a row that is exact only as `supplied` has it. */
export const supplied = condition("scriptc's own differs, and ours does not fit this use", supplierOf);

export const onlyTested = condition("Node's is undefined and not false", ({ node }) => isOnlyTested(node));

/** @param {Node} text */
export const mayBeCut = (text) => hasNarrowTextOnly() || isNarrow(text);

export const cutsWhole = condition(CUTS, ({ receiver, args, node }) => (
  mayBeCut(receiver) || isUsedHarmlessly(node) || args.every((index) => isBetweenCharacters(receiver, index, node))
));

export const takesWhole = condition(CUTS, ({ receiver, node }) => mayBeCut(receiver) || isUsedHarmlessly(node));

export const splitsWhole = condition(CUTS, ({ receiver, args }) => mayBeCut(receiver) || literalsOf(args[0])?.every(Boolean));

export const padsWhole = condition(CUTS, ({ args }) => args.length < 2 || isNarrowLiteral(args[1]));

/** V8 shares the text of a slice, so eating a string from its start is linear there. */
export const notEatenInLoop = condition("it copies the rest of the string at each turn of the loop", ({ node, receiver }) => {
  const { parent } = whole(node);
  return !(isAssignment(parent) && isSame(parent.left, receiver) && above(node, isLoop));
});

/** @param {Use} use */
const patternIn = ({ name, receiver, args }) => (name.startsWith("RegExp") ? receiver : args[0]);

/** @param {RegExp} allowed */
export const flags = (allowed) => condition("its pattern is no literal, or has such flags", (use) => allowed.test(patternOf(patternIn(use))?.flags ?? "?"));

export const matchesWhole = condition(CUTS, (use) => (
  keepsCharactersWhole(patternIn(use)) || mayBeCut(use.name.startsWith("RegExp") ? use.args[0] : use.receiver) || isOnlyTested(use.node)
));

export const everyGroup = condition("a group that takes no part is not undefined", (use) => fillsEveryGroup(patternIn(use)));

export const noGroup = condition("its pattern has groups", (use) => groupsIn(patternIn(use)) === 0);

/** @type {(node: Node, kinds: string[]) => boolean} */
const holdsOnly = (node, kinds) => heldBy(typeOf(node)).flatMap(kindsOf).every((kind) => kinds.includes(kind));

/** @param {string[]} kinds */
export const of = (...kinds) => condition("of the kind of its items", ({ receiver }) => holdsOnly(receiver, kinds));

/** A function may be wrapped on its way, and a date is only a number. */
export const comparable = condition("compiled functions, dates and timers have no lasting identity", ({ receiver, node, form, name }) => {
  const held = heldBy(typeOf(form === "new" ? node : receiver));
  return (name === "Map" ? held.slice(0, 1) : held).flatMap(kindsOf).every((kind) => [...PRIMITIVES, "ChildProcess", "Socket", "instance", "record"].includes(kind));
});

export const neverUndefined = condition("Node puts undefined items last", ({ receiver }) => !heldBy(typeOf(receiver)).flatMap(kindsOf).includes("undefined"));

export const keepsLength = condition("its callback may shorten the array", ({ receiver, args }) => {
  const [changes, callback] = [shorteningsOf(receiver), functionOf(args[0])];
  if (changes.length === 0 || !callback) return changes.length === 0 || useAt(bare(args[0]));
  const { code, isOpen } = runBy(ownCode(callback));
  return !isOpen && ![...ownCode(callback), ...code].some((node) => changes.includes(node));
});

export const notEmpty = condition("the array may be empty", ({ receiver, member }) => hasItems(receiver, member));

export const noTextSum = condition("it copies the text so far at each step", ({ node }) => !isOfKind(node, "string"));

export const filledAtOnce = condition("the array may have holes", ({ node, args }) => {
  const { parent } = whole(node);
  return access(parent)?.name === "fill" && callAt(parent.parent)?.args.length === 1 && isNatural(args[0]);
});

export const emptied = condition("the array may get holes", ({ args }) => integerOf(args[0]) === 0);

export const settlesAtOnce = condition("it follows a promise one job sooner", (use) => !use.args.some(givesPromise) || supplierOf(use));

/** `resolve` must not be given a promise, and a type that may hide one is not known not to. */
export const plainResult = condition("it follows a promise one job sooner", ({ node, args }) => {
  const resolve = functionOf(args[0])?.parameters[0];
  const calls = resolve ? ownCode(args[0]).concat(runBy([node]).code) : [];
  const isGivenPromise = (/** @type {Node} */ call) => ts.isCallExpression(call) && call.expression.text === resolve.name.text
    && call.arguments.some((/** @type {Node} */ each) => kindsOf(typeOf(each)).includes("Promise"));
  return functionOf(args[0]) && !calls.some(isGivenPromise);
});

export const freesItsWaiters = condition("a call that waits for it may hold its resolve, and then is never freed", ({ args }) => (
  functionOf(args[0]) && settlersAreLetGo(functionOf(args[0]))
));

export const givesNumber = condition("its callback may give no number", ({ args }) => resultKindsOf(args[0]).every((kind) => kind === "number"));
