// Gives Node a literal and a function as they are written.
/** @import { Expression } from "./compiler.mjs" */
/** @import { Node } from "../typed/program.mjs" */
import { stripTypeScriptTypes } from "node:module";
import { goesToNode } from "../typed/border.mjs";
import { functionOf, hasModifier, remembered } from "../typed/program.mjs";
import { ir, locOf, ts } from "./compiler.mjs";
import { converted, helperCall, operation, stringLiteral } from "./intermediate.mjs";

/** As Node runs it, with spaces in the place of types. */
const withoutTypes = remembered((/** @type {Node} */ file) => stripTypeScriptTypes(file.text));

/** Packages tell an async function from a plain one, and some send a function's source to a worker or a browser.
 * @type {(crossed: Expression, written: Node) => Expression} */
function described(crossed, written) {
  const { loc } = crossed;
  const name = (written.name ?? (written.parent.initializer === written ? written.parent.name : undefined))?.text ?? "";
  const source = withoutTypes(written.getSourceFile()).slice(written.getStart(), written.end).replace(/^export\s+/, "");
  const marked = hasModifier(written, "Async") ? helperCall("markAsync", [crossed], loc) : crossed;
  return helperCall("describeFunction", [marked, ...[name, source].map((text) => converted("jsMarshal", stringLiteral(text, loc), ir.JSVAL))], loc);
}

/** Has Node make a literal that goes to it. scriptc would send JSON, in the order of its type and with no NaN or undefined.
 * @type {(lowerer: any, node: Node) => Expression | undefined} */
export function literalInNode(lowerer, node) {
  const parts = ts.isArrayLiteralExpression(node) ? node.elements : ts.isObjectLiteralExpression(node) && node.properties;
  const isPlain = (/** @type {Node} */ part) => (node.elements ? !ts.isSpreadElement(part) && !ts.isOmittedExpression(part) : part.name?.text && !part.body);
  if (!parts || !parts.every(isPlain) || !goesToNode(node)) return undefined;
  const loc = locOf(node);
  /** @param {Node} part @returns {Expression[]} */
  const crossed = (part) => {
    if (node.elements) return [lowerer.jsvalIn(lowerer.lowerExpr(part), part)];
    const value = part.initializer ? lowerer.lowerExpr(part.initializer) : lowerer.lowerShorthandValue(part);
    return [converted("jsMarshal", stringLiteral(part.name.text, loc), ir.JSVAL), lowerer.jsvalIn(value, part.initializer ?? part.name)];
  };
  return operation(node.elements ? "arrLit" : "objLit", [...parts].flatMap(crossed), loc);
}

/** @type {(lowerer: any, own: (value: Expression, node: Node) => Expression, value: Expression, node: Node | undefined) => Expression} */
export function givenToNode(_lowerer, own, value, node) {
  const written = node && value.type.kind === "func" ? functionOf(node) : undefined;
  return written ? described(own(value, node), written) : own(value, node);
}
