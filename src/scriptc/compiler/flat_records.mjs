// Gives a package a record of numbers, strings and booleans field by field. scriptc would write it as JSON
// text for Node to parse, which takes several times as long, and turns NaN into null.
import { ir, lowerFirst } from './compiler.mjs';
import { converted, operation } from './expressions.mjs';

/** @import { Expression, Type } from './compiler.mjs' */

const { JSVAL } = ir;

/** @param {{ name: string, type: Type }} field */
const isPlain = ({ name, type }) => ['f64', 'string', 'bool'].includes(type.kind) && !name.startsWith('%');

/** @type {(lowerer: any, value: Expression) => Expression | undefined} */
function fieldByField(lowerer, value) {
  const { type, loc } = value;
  const shape = type.kind === 'record' ? lowerer.shapes.get(type.shapeId) : undefined;
  if (!shape || shape.tuple || shape.indexValue || !shape.fields.every(isPlain)) return undefined;
  const name = `%jsin.flat.${type.shapeId}`;
  if (!lowerer.jsinHelpers.has(name)) {
    lowerer.jsinHelpers.set(name, name);
    const obj = { kind: 'varRef', localId: 'record', type, loc };
    const types = new Map(shape.fields.map((/** @type {any} */ field) => [field.name, field.type]));
    const items = [...shape.declaredOrder ?? types.keys()].flatMap((field) => [
      { kind: 'strLit', value: field, type: ir.STRING, loc },
      { kind: 'recordGet', obj, shapeId: type.shapeId, field, type: types.get(field), loc },
    ]);
    lowerer.liftedFns.push({
      name,
      params: [{ localId: 'record', name: 'record', type }],
      locals: [{ id: 'record', name: 'record', type, mutable: true }],
      body: [{ kind: 'return', value: operation('objLit', items.map((item) => converted('jsMarshal', item, JSVAL)), loc), loc }],
      returnType: JSVAL,
      loc,
    });
  }
  return { kind: 'call', callee: name, args: [value], type: JSVAL, loc };
}

lowerFirst('jsvalIn', fieldByField);
lowerFirst('coerceToExpected', (lowerer, value, expected) => (expected.kind === 'jsval' ? fieldByField(lowerer, value) : undefined));
