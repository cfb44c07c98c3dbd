// The conditions under which rows of `list/files.mjs` are exact.
/** @import { Node } from "../typed/program.mjs" */
/** @import { Fact } from "./proofs/facts.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { memberReadFrom, startsAtModule, takesAnyText } from "../supplied/file_members.mjs";
import { isOfKind } from "../typed/kinds.mjs";
import { integerOf, literalsOf, writesTo } from "../typed/literals.mjs";
import { callAt } from "../typed/names.mjs";
import { access, bare, declarationOf, functionOf, operatorOf, referencesTo, valueOf, whole } from "../typed/program.mjs";
import { condition } from "./conditions.mjs";
import { isSame } from "./proofs/effects.mjs";
import { factsAt } from "./proofs/facts.mjs";

/** @param {Node} node @returns {boolean} */
function isUnused(node) {
  const { parent } = whole(node);
  if (access(parent)?.name === "catch" && callAt(parent.parent)) return isUnused(parent.parent);
  return ts.isExpressionStatement(parent) || (ts.isAwaitExpression(parent) && isUnused(parent));
}

/** The value of an option among the arguments of a call. @type {(args: Node[], name: string) => Node | undefined} */
function optionIn(args, name) {
  const property = args.flatMap((each) => [...bare(each).properties ?? []]).findLast((each) => each.name?.text === name);
  return property && bare(property.initializer ?? property.name);
}

export const unusedResult = condition("it does not give the first folder that it made", ({ node, args }) => isUnused(node) || !optionIn(args, "recursive"));

/** What a test shows to be null, undefined or false, if anything. @param {Fact} fact @returns {Node | undefined} */
function absentBy({ test, holds }) {
  const operator = operatorOf(test) ?? "";
  if (!/^[=!]==?$/.test(operator)) return holds ? undefined : test;
  return operator.startsWith("=") === holds && isOfKind(test.right, "null", "undefined") ? bare(test.left) : undefined;
}

export const afterErrorTest = condition("after an error, the callback's value is not undefined", ({ args }) => {
  const callback = functionOf(args[args.length - 1]);
  const [error, value] = callback?.parameters ?? [];
  const rulesOutError = (/** @type {Fact} */ fact) => referencesTo(error).includes(absentBy(fact)) && !isOfKind(fact.test.right ?? fact.test, "undefined");
  return callback && (!value || (writesTo(error).length === 0 && referencesTo(value).every((use) => factsAt(use).some(rulesOutError))));
});

/** Whether the child that a call starts has a pipe for its descriptor `index`. @type {(args: Node[], index: number) => boolean} */
function hasPipe(args, index) {
  const stdio = optionIn(args, "stdio");
  return !stdio || Boolean(literalsOf(stdio.elements?.[index] ?? stdio)?.every((mode) => mode === "pipe"));
}

export const piped = condition("its result is null with no pipe", ({ node, args }) => isUnused(node) || hasPipe(args, 1));

/** Whether a test shows that the child of `result` has started. @type {(fact: Fact, result: Node) => boolean} */
function showsStart(fact, result) {
  const reads = (/** @type {Node | undefined} */ node, /** @type {string} */ name) => Boolean(node && access(node)?.name === name && isSame(node.expression, result));
  const isEqual = operatorOf(fact.test) === (fact.holds ? "===" : "!==");
  return reads(absentBy(fact), "error") || (isEqual && reads(bare(fact.test.left), "status") && integerOf(fact.test.right) !== undefined);
}

export const hasOutput = condition("it is undefined if the child did not start, and null with no pipe", ({ name, node, receiver }) => {
  if (takesAnyText(node) || memberReadFrom(node)) return true;
  const start = ts.isIdentifier(bare(receiver)) && declarationOf(bare(receiver)) ? callAt(valueOf(receiver)) : undefined;
  return start?.name === "child_process.spawnSync" && hasPipe(start.args, name.endsWith("stdout") ? 1 : 2) && factsAt(node).some((fact) => showsStart(fact, receiver));
});

/** The ways in which a text may start, with 0 for each number, and a NUL where the unknown begins. @param {Node} expression @returns {string[]} */
function startsOf(expression) {
  if (isOfKind(expression, "number")) return ["0"];
  const known = literalsOf(expression);
  if (known) return known.map(String);
  const node = valueOf(expression);
  /** @type {(starts: string[], next: Node) => string[]} */
  const joined = (starts, next) => starts.flatMap((start) => (start.endsWith("\0") ? [start] : (next.literal ? [next.literal.text] : startsOf(next)).map((more) => start + more)));
  if (operatorOf(node) === "+") return joined(startsOf(node.left), node.right);
  if (!ts.isTemplateExpression(node)) return ["\0"];
  return [...node.templateSpans].flatMap((span) => [span.expression, span]).reduce(joined, [node.head.text]);
}

const WITH_HOST = /^https?:\/\/(?![^/]*xn--)[a-z\d][a-z\d.-]*(:\d*)?([/?#]|$)/i;
const KEEPS_HOST = /^([.?#]|\/[\w.]|[\w-]*\/?$)/;

export const knownHost = condition("the text may name a host with letters beyond ASCII, which need Unicode's tables", (use) => {
  const [address, base] = use.args;
  const hasHost = (/** @type {Node} */ node) => startsOf(node).every((start) => WITH_HOST.test(start));
  return !startsAtModule(use) && (base ? hasHost(base) && (hasHost(address) || startsOf(address).every((start) => KEEPS_HOST.test(start))) : hasHost(address));
});

export const nextToModule = condition("its path is not a plain literal", ({ args }) => (
  ts.isStringLiteralLike(args[0]) && /^[\w.@-]+([ /][\w.@-]+)*\/?$/.test(args[0].text)
));
