// What a regular expression's literal shows of its matches.
/** @import { Node } from "../../typed/program.mjs" */
import { ts } from "../../scriptc/compiler.mjs";
import { valueOf } from "../../typed/program.mjs";

const TOKEN = /\\.|\[(?:\\.|[^\]])*\]|\(\?<?[:=!]|[*+?]\??|\{\d*,?\d*\}\??|./gs;
/** Without the flag `u`, each of these matches half of a character such as an emoji. */
const WIDE = /^(\.|\\[DSW]|\[\^.*|\[.*\\[DSW].*)$/s;

/** The regular expression that `node` is, or names for good. @param {Node} node */
export function patternOf(node) {
  const literal = valueOf(node);
  const [, source, flags] = (ts.isRegularExpressionLiteral(literal) && /^\/(.*)\/(\w*)$/s.exec(literal.text)) || [];
  return source === undefined ? undefined : { source, flags, tokens: [...source.match(TOKEN) ?? []] };
}

/** @param {Node} node */
export const groupsIn = (node) => patternOf(node)?.tokens.filter((token) => token === "(").length ?? 0;

/** Whether each group takes part in every match. scriptc gives "" for one that does not. @param {Node} node */
export function fillsEveryGroup(node) {
  const { tokens = ["(", "(", "|"] } = patternOf(node) ?? {};
  let [depth, deepest, choiceDepth] = [0, 0, Infinity];
  for (const token of tokens) {
    depth += token.startsWith("(") ? 1 : token === ")" ? -1 : 0;
    deepest = Math.max(deepest, depth);
    if (token === "|") choiceDepth = Math.min(choiceDepth, depth);
  }
  const skipsGroup = tokens.some((token, index) => tokens[index - 1] === ")" && /^[*?{]/.test(token)) || tokens.some((token) => /^\(\?<?!/.test(token));
  return !tokens.includes("(") || !(skipsGroup || choiceDepth < Math.max(deepest, 1));
}

/** Whether no match, and no group of one, can start or end inside a character. @param {Node} node */
export function keepsCharactersWhole(node) {
  const pattern = patternOf(node);
  if (!pattern || pattern.flags.includes("u")) return Boolean(pattern);
  if (/\\[uxB]|[^\0-\u2fff]|\(\?<?[=!]/.test(pattern.source) || new RegExp(pattern.source, pattern.flags).test("")) return false;
  // A wide token must run on greedily, and may give back only up to a narrow one that has to match.
  let followsWide = false;
  return pattern.tokens.every((token, index) => {
    const next = pattern.tokens[index + 1] ?? "";
    if (!WIDE.test(token)) {
      if (!/^[()|*+?{^$]|^\\b/.test(token) && !/^[*?{)]/.test(next)) followsWide = false;
      return true;
    }
    const isFirst = !followsWide;
    followsWide = true;
    return isFirst && (next === "*" || next === "+");
  });
}
