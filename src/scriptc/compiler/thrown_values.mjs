// `throw`, `catch` and `instanceof`, for errors that are a package's or of a class in Node.
import { ir, locOf, lowerFirst, replaceMethod } from './compiler.mjs';
import { converted, helperCall, valueOf } from './expressions.mjs';

/** @import { Expression } from './compiler.mjs' */

const { DYN, JSVAL } = ir;

/** @type {(local: any, loc: object) => Expression} The binding of a `catch`, as an `unknown`. */
const caught = (local, loc) => converted('caughtToDyn', valueOf({ id: local.id, type: ir.CAUGHT }, loc), DYN);

// `catch (error: any)`, or a binding that `instanceof` has narrowed to a package's class.
lowerFirst('caughtRead', (lowerer, node, local, loc) => (
  lowerer.mapTypeOf(lowerer.typeOf(node))?.kind === 'jsval' ? converted('jsMarshal', caught(local, loc), JSVAL) : undefined
));

// Thrown from Node, a package's error gets the form that `instanceof Error` and a cast expect.
replaceMethod('lowerStmt', (_, own, node) => {
  const statement = own(node);
  const isPackages = statement?.kind === 'throw' && statement.value.type.kind === 'jsval';
  return isPackages ? { ...statement, value: helperCall('raise', [statement.value], statement.loc) } : statement;
});

// An `Error` that `instanceof` has narrowed to a class in Node.
replaceMethod('lowerExpr', (lowerer, own, node) => {
  const value = own(node);
  const isNarrowed = value.type.className === '%Error' && lowerer.mapTypeOf(lowerer.typeOf(node))?.kind === 'jsval';
  return isNarrowed ? lowerer.jsvalIn(value, node) : value;
});

lowerFirst('lowerInstanceOf', (lowerer, { left, right }, loc) => {
  const local = lowerer.caughtLocalOf(left);
  if (!local || !lowerer.isIslandExpr(right)) return undefined;
  const args = [converted('jsMarshal', caught(local, loc), JSVAL), lowerer.lowerExpr(right)];
  return { kind: 'jsOp', op: 'instanceOf', args, type: ir.BOOL, loc };
});

lowerFirst('lowerAsExpression', (lowerer, cast) => {
  const local = lowerer.caughtLocalOf(cast.expression);
  if (!local) return undefined;
  const [unknown, type] = [caught(local, locOf(cast)), lowerer.mapTypeOf(lowerer.typeOf(cast))];
  if (type?.kind === 'jsval') return converted('jsMarshal', unknown, JSVAL);
  return type?.kind === 'record' && lowerer.jsonSafe(type) ? converted('dynCheck', unknown, type) : undefined;
});
