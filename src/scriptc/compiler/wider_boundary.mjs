// Lets more values cross to and from packages than scriptc does alone: errors, dates, and functions that take
// errors or bytes. Most go by way of `unknown`, which scriptc can put them in, and which crosses.
import { functionAt, hasModifier, ir, isHandle, lowerFirst, lowerIfRefused, replaceMethod, ts } from './compiler.mjs';
import { converted, globalIn, helperCall, operation } from './expressions.mjs';
import { inNode } from './left_to_node.mjs';
import { moved } from './moves.mjs';

/** @import { Expression, Type } from './compiler.mjs' */

const { DYN, JSVAL } = ir;

/** @type {(lowerer: any, type: Type) => boolean} */
const isError = (lowerer, type) => type.kind === 'object' && Boolean(lowerer.errorHierarchyClassOf(type.className));

/** @type {(lowerer: any, type: Type) => Type[]} */
const armsOf = (lowerer, type) => lowerer.unions.get(type.unionId)?.arms ?? [type];

/** @type {(lowerer: any, type: Type) => boolean} An instance would lose its methods, and a record could not be read from a package's. */
function survivesUnknown(lowerer, type) {
  const taken = (type.params ?? []).flatMap((/** @type {Type} */ each) => armsOf(lowerer, each));
  const given = armsOf(lowerer, type.inner ?? type.ret.inner ?? type.ret);
  return !taken.some((/** @type {Type} */ { kind }) => kind === 'record' || kind === 'array')
    && ![...taken, ...given].some((each) => each.kind === 'object' && !isError(lowerer, each));
}

/** @type {(lowerer: any, value: Expression) => Expression | undefined} */
function toPackage(lowerer, value) {
  const { type, loc } = value;
  if (type.kind === 'void') return { kind: 'seqExpr', stmts: [{ kind: 'exprStmt', expr: value, loc }], result: operation('undefLit', [], loc), type: JSVAL, loc };
  if (type.kind === 'bigint') {
    return operation('callFn', [globalIn('BigInt', loc), converted('jsMarshal', lowerer.ensureString(value), JSVAL)], loc);
  }
  if (type.kind === 'date') {
    const time = converted('jsMarshal', { kind: 'libCall', fn: 'date.getTime', args: [value], type: ir.F64, loc }, JSVAL);
    return operation('construct', [globalIn('Date', loc), time], loc);
  }
  /** @type {(check: Function) => boolean} */
  const passes = (check) => check(type, (/** @type {string} */ id) => lowerer.shapes.get(id), (/** @type {string} */ id) => lowerer.unions.get(id));
  const isRefused = type.kind === 'func' ? !passes(ir.canMarshalTypedFuncIntoIsland)
    : type.kind === 'promise' && ir.islandPromisePayloadTag(type.inner) === null;
  if (isError(lowerer, type)) value = lowerer.upcastTo(value, '%Error');
  else if (!isRefused || !lowerer.dynConvertible(type) || !survivesUnknown(lowerer, type)) return undefined;
  return converted('jsMarshal', converted('dynFrom', value, DYN), JSVAL);
}

lowerFirst('jsvalIn', toPackage);

// A promise crosses inside an array or a record too.
lowerFirst('jsvalLiftable', (lowerer, type) => (
  (type.kind === 'promise' && (ir.islandPromisePayloadTag(type.inner) !== null || lowerer.dynConvertible(type))) || undefined
));
lowerFirst('jsvalLiftExpr', (lowerer, value) => (value.type.kind === 'promise' ? lowerer.jsvalIn(value) : undefined));

lowerFirst('coerceToExpected', (lowerer, value, expected) => {
  if (expected.kind === 'jsval') return toPackage(lowerer, value);
  const wantsError = value.type.kind === 'jsval' && expected.className === '%Error';
  return wantsError ? converted('dynCheck', converted('dynFromJsval', value, DYN), expected) : undefined;
});

// A place of these types takes a package's value, and yet a cast to one is refused.
lowerFirst('lowerAsExpression', (lowerer, cast) => {
  const type = lowerer.isIslandExpr(cast.expression) && lowerer.mapTypeOf(lowerer.typeOf(cast));
  const fits = type && (['dyn', 'bytes', 'promise'].includes(type.kind) || type.className === '%Error');
  return fits ? lowerer.coerceInto(cast, lowerer.lowerExpr(cast.expression), type) : undefined;
});

lowerIfRefused('lowerAsExpression', (lowerer, cast) => (lowerer.isIslandExpr(cast) ? inNode(lowerer, cast.expression) : undefined));

/** @type {(lowerer: any, node: any, value: Expression, crossed: Expression) => Expression} Called wherever a value may have crossed. */
function afterCrossing(lowerer, node, value, crossed) {
  if (!node || (value.type.kind === 'jsval') === (crossed.type.kind === 'jsval')) return crossed;
  // For scriptc a timer is a number, which is of no use in Node.
  const type = lowerer.checker.getNonNullableType(lowerer.typeOf(node));
  if (isHandle(lowerer, type) && lowerer.npmInitActions.size > 0) moved.add(type.getSymbol());
  // Packages tell an async function from one that takes a callback, or that never waits.
  const isAsync = value.type.ret?.kind === 'promise' && hasModifier(functionAt(lowerer, node), ts.SyntaxKind.AsyncKeyword);
  return isAsync ? helperCall('markAsync', [crossed], value.loc) : crossed;
}

replaceMethod('jsvalIn', (lowerer, own, value, node) => afterCrossing(lowerer, node, value, own(value, node)));
replaceMethod('coerceInto', (lowerer, own, node, value, expected) => afterCrossing(lowerer, node, value, own(node, value, expected)));

// A function that gives a package's promise cannot be made to give a compiled one, and scriptc would throw at each
// call. So the type of the place that takes it moves.
lowerFirst('coerceInto', (lowerer, node, { type }, expected) => {
  const slot = type.kind === 'func' && armsOf(lowerer, expected).find(({ kind }) => kind === 'func');
  const isStuck = slot && type.ret.kind === 'jsval' && slot.ret.kind !== 'void' && !lowerer.coercibleValue(JSVAL, slot.ret);
  const place = isStuck && ts.isExpression(node) && lowerer.checker.getContextualType(node);
  if (place) moved.add(lowerer.checker.getNonNullableType(place));
});
