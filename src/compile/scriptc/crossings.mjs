// Gives Node a literal and a function as they are written.
/** @import { Expression } from "./compiler.mjs" */
/** @import { Node } from "../typed/program.mjs" */
import { stripTypeScriptTypes } from "node:module";
import { bare, functionOf, hasModifier, remembered } from "../typed/program.mjs";
import { ir, ts } from "./compiler.mjs";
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

/** scriptc would send a literal as JSON, in the order of its type and with no NaN or undefined.
 * @type {(lowerer: any, literal: Expression, node: Node) => Expression | undefined} */
function builtInNode(lowerer, { kind, elems, fields, spreads, loc }, node) {
  /** @type {(part: Expression, written: Node) => Expression} */
  const cross = (part, written) => lowerer.jsvalIn(part.kind === "unionWrap" ? part.value : part, written);
  if (kind === "arrayLit" && ts.isArrayLiteralExpression(node) && !spreads?.length) {
    return operation("arrLit", elems.map((/** @type {Expression} */ item, /** @type {number} */ index) => cross(item, node.elements[index])), loc);
  }
  if (kind !== "recordLit" || !(ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node))) return undefined;
  const valueOf = (/** @type {string} */ key) => fields.find((/** @type {{ name: string }} */ { name }) => name === key)?.value;
  /** @type {[string, Node][]} */
  const parts = node.elements?.map((/** @type {Node} */ item, /** @type {number} */ index) => [`${index}`, item])
    ?? node.properties.map((/** @type {Node} */ each) => [each.name?.text, each.initializer ?? (each.body ? each : each.name)]);
  if (!parts.every(([key]) => valueOf(key))) return undefined;
  const keyed = (/** @type {string} */ key) => (node.elements ? [] : [converted("jsMarshal", stringLiteral(key, loc), ir.JSVAL)]);
  return operation(node.elements ? "arrLit" : "objLit", parts.flatMap(([key, written]) => [...keyed(key), cross(valueOf(key), written)]), loc);
}

/** @type {(lowerer: any, own: (value: Expression, node: Node) => Expression, value: Expression, node: Node | undefined) => Expression} */
export function givenToNode(lowerer, own, value, node) {
  const crossed = (node && builtInNode(lowerer, value, bare(node))) ?? own(value, node);
  const written = node && value.type.kind === "func" ? functionOf(node) : undefined;
  return written ? described(crossed, written) : crossed;
}
