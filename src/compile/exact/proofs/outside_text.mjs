// A program that reads no text, and has no character of two units in its literals, cannot cut one.
import { holdsNodeValues } from "../../typed/border.mjs";
import { isHolder, useAt } from "../../typed/names.mjs";
import { allCode, remembered } from "../../typed/program.mjs";

const BRINGS_NO_TEXT = new RegExp(`^(${[
  "(Array|Boolean|Date|Error|Map|Math|Number|Object|Promise|RangeError|RegExp\\w*|Set|Timeout|TypeError|console)(\\.\\w+)?", "String(\\.(?!from)\\w+)?",
  "Infinity|NaN|undefined|isFinite|isNaN|parseFloat|parseInt|queueMicrotask|(set|clear)(Immediate|Interval|Timeout)|JSON\\.stringify",
  "process\\.(exit|exitCode|kill|nextTick|on|once|pid|std(out|err)\\.write)|performance\\.now",
].join("|")})$`);

/** @type {() => boolean} */
export const hasNarrowTextOnly = remembered(() => !holdsNodeValues() && allCode().every((node) => {
  const name = useAt(node)?.name;
  const isLiteral = node.parent && typeof node.text === "string";
  return !(isLiteral && /[\ud800-\udfff]/.test(node.text)) && (!name || isHolder(name) || BRINGS_NO_TEXT.test(name));
}));
