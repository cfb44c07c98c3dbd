// Rewrites the calls of `@scriptc/node`, and those of `#island` that have a type argument.
/** @import { Use } from "../typed/names.mjs" */
/** @import { Edits } from "./edits.mjs" */
/** @import { Supply } from "./members.mjs" */
import { dirname, relative } from "node:path";
import { ts } from "../scriptc/compiler.mjs";
import { request } from "../scriptc/request.mjs";
import { isOfKind } from "../typed/kinds.mjs";
import { above, access, bare, bindingOf } from "../typed/program.mjs";

/** @typedef {(use: Use, supplier: (by?: string) => string, edits: Edits) => void} Edit */

/** The two modules have the same names. @param {Use} use */
function isOfIsland({ member }) {
  const binding = bindingOf(access(member) ? bare(member.expression) : member);
  return !binding || above(binding, ts.isImportDeclaration)?.moduleSpecifier.text !== "@scriptc/node";
}

/** @type {Edit} */
function castResult({ name, node }, supplier, edits) {
  const [type] = node.typeArguments;
  edits.replaceRange(node.expression.end, node.arguments.pos - 1, "");
  if (isOfKind(type, "any", "undefined", "unknown")) return;
  const [text, isLater] = [type.getText().replace(/\/\/.*/g, "").replace(/([^\s{<([,;|&])\s*\n(?!\s*[|&>)\]])/g, "$1;").replace(/\s+/g, " "), name === "#island.call"];
  edits.insert(node.getStart(), isLater ? `${supplier("calls.promiseOf")}<${text}>(` : "((");
  edits.append(node.end, isLater ? ")" : `) as ${text})`);
}

/** The call is told its module's folder, and gets each argument as JSON. @type {Edit} */
function callFromModule({ node, args }, supplier, edits) {
  const folder = relative(dirname(request.entry), dirname(node.getSourceFile().fileName));
  edits.replace(node.expression, supplier());
  edits.replaceRange(node.arguments.pos - 1, node.arguments.pos, `(${JSON.stringify(folder)}, `);
  for (const argument of args.slice(2)) {
    const [pack, isSpread] = [supplier("calls.pack"), ts.isSpreadElement(argument)];
    edits.insert((isSpread ? argument.expression : argument).getStart(), isSpread ? "(" : `${pack}(`);
    edits.append(argument.end, isSpread ? `).map((each) => ${pack}(each))` : ")");
  }
}

/** @param {string} by @returns {Supply} */
export const byName = (by) => ({
  by,
  unless: (use) => isOfIsland(use) && !use.node.typeArguments,
  edit(use, supplier, edits) {
    if (use.node.typeArguments) castResult(use, supplier, edits);
    if (!isOfIsland(use)) callFromModule(use, supplier, edits);
  },
});
