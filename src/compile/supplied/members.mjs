// The members of the library that we supply, as scriptc lacks them or gives another answer than Node.
//
// Each names a function in one of this folder's .mts modules, which is compiled with the program. A method's receiver
// becomes the first argument: `rows.sort(byName)` is compiled as `sort(rows, byName)`. The first row that fits counts.
/** @import { Use } from "../typed/names.mjs" */
/** @import { Node } from "../typed/program.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { givesPromise, heldBy, isOfKind, kindsOf } from "../typed/kinds.mjs";
import { integerOf, literalsOf } from "../typed/literals.mjs";
import { bare, typeOf } from "../typed/program.mjs";
/** @import { Edits } from "./edits.mjs" */
import { Signatures } from "../typed/signatures.mjs";
import { FILE_MEMBERS } from "./file_members.mjs";
import { PROCESS_MEMBERS } from "./process_members.mjs";

/**
 * @typedef {object} Supply
 * @property {string} by The module and the function, as in `sorting.sort`.
 * @property {(use: Use) => boolean} [unless] Where the row does not count.
 * @property {(use: Use, supplier: (by?: string) => string, edits: Edits) => void} [edit] For a use that is no plain call
 *   of that function. `supplier` gives the name by which the file knows it, or another one.
 */

/** @param {Node} node @returns {boolean} */
function hasNoPercent(node) {
  const value = bare(node);
  if (ts.isTemplateExpression(value)) {
    const spans = [...value.templateSpans];
    return [value.head, ...spans.map(({ literal }) => literal)].every(({ text }) => !text.includes("%")) && spans.every(({ expression }) => hasNoPercent(expression));
  }
  return isOfKind(value, "number", "boolean") || Boolean(literalsOf(value)?.every((text) => !`${text}`.includes("%")));
}

/** @param {Use} use */
const printsOnlyText = ({ args }) => args.every((each) => isOfKind(each, "string")) && (args.length < 2 || hasNoPercent(args[0]));

/** @param {Use} use */
const followsPromise = ({ args }) => givesPromise(args[0]);

/** @param {Use} use */
const givesValue = ({ node }) => heldBy(typeOf(node)).flatMap(kindsOf).some((kind) => kind !== "undefined");

/** @type {Signatures<Supply>} */
export const MEMBERS = new Signatures([
  ...FILE_MEMBERS,
  ...PROCESS_MEMBERS,
  ["Array.sort(fn2)", { by: "sorting.sort" }],
  ["Array.toSorted(fn2)", { by: "sorting.toSorted" }],
  ["console.log|info|debug(...primitive)", { by: "printing.log", unless: printsOnlyText }],
  ["console.error|warn(...primitive)", { by: "printing.error", unless: printsOnlyText }],
  ["isFinite(number)", { by: "numbers.finite" }],
  ["Number.parseFloat(string)", { by: "numbers.floatIn" }],
  ["Number.parseInt(string, number?)", { by: "numbers.integerIn" }],
  ["Number.toString(2|8|16)", { by: "numbers.inRadix" }],
  ["Promise.finally(fn0)", { by: "promises.lastlyVoid", unless: (use) => followsPromise(use) || givesValue(use) }],
  ["Promise.finally(fn0)", { by: "promises.lastly", unless: followsPromise }],
  ["Promise.then(fn0)", { by: "promises.runVoid", unless: (use) => !followsPromise(use) || givesValue(use) }],
  ["Promise.then(fn0)", { by: "promises.run", unless: (use) => !followsPromise(use) }],
  ["Promise.then(fn1)", { by: "promises.followVoid", unless: (use) => !followsPromise(use) || givesValue(use) }],
  ["Promise.then(fn1)", { by: "promises.follow", unless: (use) => !followsPromise(use) }],
  ["String.repeat(number)", { by: "text.repeat", unless: ({ args }) => (integerOf(args[0]) ?? -1) >= 0 }],
  ["String.replace(string, string)", { by: "text.replace" }],
  ["String.replaceAll(string, string)", { by: "text.replaceAll", unless: ({ args }) => literalsOf(args[0])?.includes("") ?? true }],
]);
