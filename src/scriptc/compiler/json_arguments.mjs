// Lets any plain data be an argument of `#island`. scriptc has no direct conversion from an array of
// records to the recursive type `Json`, but it has one to `unknown`, and one from there to `Json`.
import { converted, ir, lowerFirst } from './compiler.mjs';

/** @import { Expression, Type } from './compiler.mjs' */

/** @type {(lowerer: any, type: Type) => boolean} */
function isJson(lowerer, type) {
  /** @type {Type[]} */
  const arms = type.kind === 'union' ? lowerer.unions.get(type.unionId)?.arms ?? [] : [];
  /** @param {Type | undefined} member */
  const isItself = (member) => member?.unionId === type.unionId;
  return arms.some((arm) => isItself(arm.elem)) && arms.some((arm) => isItself(lowerer.shapes.get(arm.shapeId)?.indexValue));
}

lowerFirst('coerceToExpected', (lowerer, /** @type {Expression} */ value, /** @type {Type} */ expected) => {
  const isData = ['array', 'record', 'union'].includes(value.type.kind) && lowerer.jsonSafe(value.type);
  if (!isData || !isJson(lowerer, expected) || ir.typeEquals(value.type, expected)) return undefined;
  if (lowerer.armTag(expected.unionId, value.type) >= 0) return undefined;
  return converted('dynCheck', converted('dynFrom', value, ir.DYN), expected);
});
