// Lets any plain data be an argument of `#island`. scriptc has no direct conversion from an array of
// records to the recursive type `Json`, but it can write one as JSON text and read that as `Json`.
import { ir } from "./compiler.mjs";
import { converted } from "./intermediate.mjs";

/** @import { Expression, Type } from "./compiler.mjs" */

/** @type {(lowerer: any, type: Type) => boolean} */
function isJson(lowerer, type) {
  /** @type {Type[]} */
  const arms = type.kind === "union" ? lowerer.unions.get(type.unionId)?.arms ?? [] : [];
  /** @param {Type | undefined} member */
  const isItself = (member) => member?.unionId === type.unionId;
  return arms.some((arm) => isItself(arm.elem)) && arms.some((arm) => isItself(lowerer.shapes.get(arm.shapeId)?.indexValue));
}

/** @type {(lowerer: any, value: Expression, expected: Type) => Expression | undefined} */
export function asJson(lowerer, value, expected) {
  const isData = ["array", "record", "union"].includes(value.type.kind) && lowerer.jsonSafe(value.type);
  if (!isData || !isJson(lowerer, expected) || ir.typeEquals(value.type, expected)) return undefined;
  if (lowerer.armTag(expected.unionId, value.type) >= 0) return undefined;
  const args = [converted("jsonStringify", value, ir.STRING)];
  return converted("dynCheck", { kind: "libCall", fn: "json.parse", args, type: ir.DYN, loc: value.loc }, expected);
}
