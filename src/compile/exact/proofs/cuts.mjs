// Shows that cutting a string does no harm. Compiled strings are UTF-8, so each half of a character such as an emoji
// becomes U+FFFD, where JavaScript keeps it and can join the halves again.
/** @import { Node } from "../../typed/program.mjs" */
import { ts } from "../../scriptc/compiler.mjs";
import { isOfKind } from "../../typed/kinds.mjs";
import { literalsOf } from "../../typed/literals.mjs";
import { callAt, useAt } from "../../typed/names.mjs";
import { access, bare, isConstant, operatorOf, referencesTo, valueOf, whole } from "../../typed/program.mjs";
import { changesOf, isSame, mayChange } from "./effects.mjs";
import { factsAt } from "./facts.mjs";
import { isNatural, sumOf } from "./ranges.mjs";

export const HALF_OR_REPLACEMENT = /[\ud800-\udfff\ufffd]/;
const GIVES_ASCII = /^(Date\.toISOString|Number\.\w+|(Hash|Hmac)\.digest|crypto\.randomUUID|encodeURIComponent)$/;
/** These print a half as U+FFFD in Node too, or make nothing of it. */
const IGNORES_HALVES = /^(console\.\w+|process\.std(out|err)\.write|Number(\.parse\w+)?|parse(Float|Int))$/;
const KEEPS_HALVES = /^String\.(padEnd|padStart|toLowerCase|toUpperCase|trim\w*)$/;

/** Whether every value of `node` is a literal in which each character is one unit. @param {Node | undefined} node */
export const isNarrowLiteral = (node) => Boolean(node && literalsOf(node)?.every((text) => !HALF_OR_REPLACEMENT.test(`${text}`)));

/** Whether each character of the string is one unit. @param {Node} node @returns {boolean} */
export function isNarrow(node) {
  const value = valueOf(node);
  const call = callAt(value);
  if (call?.name === "String") return isOfKind(call.args[0], "number");
  if (call?.name === "Buffer.toString") return ["hex", "base64"].includes(`${call.args[0] && literalsOf(call.args[0])}`);
  if (call && /^String\.(slice|substring|trim\w*)$/.test(call.name)) return isNarrow(call.receiver);
  return isNarrowLiteral(node) || GIVES_ASCII.test(call?.name ?? "");
}

/** Whether nothing that is done with a piece of text can tell a half from U+FFFD. @param {Node} node @returns {boolean} */
export function isUsedHarmlessly(node) {
  const piece = whole(node);
  const { parent } = piece;
  if (["===", "!==", "==", "!="].includes(operatorOf(parent) ?? "")) return isNarrowLiteral(parent.left === piece ? parent.right : parent.left);
  if (ts.isSwitchStatement(parent)) return parent.caseBlock.clauses.every((/** @type {Node} */ { expression }) => !expression || isNarrowLiteral(expression));
  if (ts.isVariableDeclaration(parent)) return isConstant(parent) && ts.isIdentifier(parent.name) && referencesTo(parent).every(isUsedHarmlessly);
  if (ts.isTemplateSpan(parent)) {
    const spans = [...parent.parent.templateSpans];
    const isApart = spans.slice(0, -1).every(({ literal }) => literal.text !== "");
    return isApart && isUsedHarmlessly(parent.parent);
  }
  const use = parent.expression === piece ? useAt(parent) : undefined;
  if (use) return use.name === "String.length" || (KEEPS_HALVES.test(use.name) && isUsedHarmlessly(use.node));
  return Boolean(parent.arguments?.includes(piece)) && IGNORES_HALVES.test(callAt(parent)?.name ?? "");
}

/** The arguments of the tests of this name that `text` has passed. @type {(text: Node, name: string, place: Node) => Node[]} */
function passed(text, name, place) {
  const uses = factsAt(place).flatMap(({ test, holds }) => (holds && callAt(test)) || []);
  const lasts = (/** @type {Node} */ test, /** @type {Node} */ given) => !mayChange(test, place, [...changesOf(text), ...changesOf(given)]);
  return uses.filter((use) => use.name === name && use.args.length === 1 && isSame(use.receiver, text) && lasts(use.node, use.args[0])).map(({ args }) => args[0]);
}

/** @type {(node: Node | undefined, length: number) => boolean} */
const isNarrowFor = (node, length) => isNarrowLiteral(node) && Boolean(literalsOf(node)?.every((text) => `${text}`.length >= length));

/** Whether `index` is between two characters of `text`. @type {(text: Node, index: Node, place: Node) => boolean} */
export function isBetweenCharacters(text, index, place) {
  const [node, { base, plus }] = [bare(index), sumOf(index)];
  const measured = (/** @type {Node} */ length) => (access(bare(length))?.name === "length" ? bare(length).expression : undefined);
  if (!base) return plus === 0 || passed(text, plus > 0 ? "String.startsWith" : "String.endsWith", place).some((end) => isNarrowFor(end, Math.abs(plus)));
  const part = measured(operatorOf(node) === "-" && node.operand ? node.operand : node);
  if (part) {
    const isEnd = (/** @type {Node} */ end) => isSame(end, part) || (isNarrowLiteral(end) && literalsOf(end)?.join() === literalsOf(part)?.join());
    return isSame(part, text) || passed(text, node.operand ? "String.endsWith" : "String.startsWith", place).some(isEnd);
  }
  const search = callAt(valueOf(base));
  const isInText = search && /^String\.(indexOf|lastIndexOf)$/.test(search.name) && isSame(search.receiver, text);
  if (!search || !isInText || (search.node !== base && mayChange(search.node, place, changesOf(text)))) return false;
  // A search that fails gives -1, which counts from the end.
  return plus >= 0 && (plus === 0 || isNarrowFor(search.args[0], plus)) && (plus === 1 || isNatural(base, place));
}
