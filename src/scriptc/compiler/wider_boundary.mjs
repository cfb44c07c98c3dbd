// Lets more values cross to and from packages than scriptc does alone: errors, dates, and functions that take
// errors or bytes. Most go by way of `unknown`, which scriptc can put them in, and which crosses.
import { converted, ir, locOf, lowerFirst, operation, ts } from './compiler.mjs';

/** @import { Expression, Type } from './compiler.mjs' */

const { DYN, JSVAL } = ir;
const COLLECTIONS = ['Map', 'ReadonlyMap', 'ReadonlySet', 'Set', 'WeakMap', 'WeakSet'];

/** @type {(lowerer: any, type: Type) => boolean} */
const isError = (lowerer, type) => type.kind === 'object' && Boolean(lowerer.errorHierarchyClassOf(type.className));

/** @type {(lowerer: any, value: Expression) => Expression | undefined} */
function toPackage(lowerer, value) {
  const { type, loc } = value;
  if (type.kind === 'date') {
    const time = converted('jsMarshal', { kind: 'libCall', fn: 'date.getTime', args: [value], type: ir.F64, loc }, JSVAL);
    return operation('construct', [operation('globalGet', [], loc, 'Date'), time], loc);
  }
  /** @type {(check: Function) => boolean} */
  const passes = (check) => check(type, (/** @type {string} */ id) => lowerer.shapes.get(id), (/** @type {string} */ id) => lowerer.unions.get(id));
  const isRefused = type.kind === 'func' ? !passes(ir.canMarshalTypedFuncIntoIsland)
    : type.kind === 'promise' && ir.islandPromisePayloadTag(type.inner) === null;
  if (isError(lowerer, type)) value = lowerer.upcastTo(value, '%Error');
  else if (!isRefused || !lowerer.dynConvertible(type)) return undefined;
  return converted('jsMarshal', converted('dynFrom', value, DYN), JSVAL);
}

/** @type {(local: any, loc: object) => Expression} The binding of a `catch`, as an `unknown`. */
const caught = (local, loc) => converted('caughtToDyn', { kind: 'varRef', localId: local.id, type: ir.CAUGHT, loc }, DYN);

// A package's type that is joined with another, as fastify's and hono's are, is still the package's.
lowerFirst('mapTypeOf', (lowerer, type) => {
  const parts = type.isIntersectionType() ? ts.constituentTypes(type) : [];
  const mapped = parts.map((/** @type {unknown} */ part) => lowerer.mapTypeOf(part)?.kind);
  // A branded string or number is a plain one.
  return mapped.includes('jsval') && !mapped.includes('string') && !mapped.includes('f64') ? JSVAL : undefined;
});

// A Set or Map of a package's values is one of Node's, as scriptc's cannot hold them.
lowerFirst('mapTypeOf', (lowerer, type) => {
  const symbol = type.getSymbol?.();
  if (!COLLECTIONS.includes(symbol?.name) || !lowerer.isStdlibSymbol(symbol) || !type.isTypeReference()) return undefined;
  const held = lowerer.checker.getTypeArguments(type);
  const kinds = held.map((/** @type {unknown} */ each) => lowerer.mapTypeOf(each)?.kind);
  // Anything else would go in as a copy. So might whatever is `any`.
  const isExact = kinds.every((/** @type {string} */ kind) => ['jsval', 'string', 'f64', 'bool'].includes(kind))
    && !held.some((/** @type {{ flags: number }} */ { flags }) => flags & ts.TypeFlags.Any);
  return isExact && kinds.includes('jsval') ? JSVAL : undefined;
});

lowerFirst('lowerNew', (lowerer, made) => {
  const name = made.expression.getText();
  if (!COLLECTIONS.includes(name) || lowerer.isIslandExpr(made.expression)) return undefined;
  // A bare `new Map()` has its type from where it goes.
  const types = [lowerer.typeOf(made), lowerer.checker.getContextualType(made)];
  if (!types.some((type) => COLLECTIONS.includes(type?.getSymbol()?.name) && lowerer.mapTypeOf(type)?.kind === 'jsval')) return undefined;
  const args = (made.arguments ?? []).map((/** @type {unknown} */ node) => lowerer.jsvalIn(lowerer.lowerExpr(node), node));
  return operation('construct', [operation('globalGet', [], locOf(made), name), ...args], locOf(made));
});

// What is read from a package's value stays in Node, even if its type is one that compiled code has too.
lowerFirst('isIslandExpr', (lowerer, node) => {
  if (!ts.isCallExpression(node) && !ts.isPropertyAccessExpression(node)) return undefined;
  if (!['object', 'date', 'map', 'set', 'regex', 'generator'].includes(lowerer.mapTypeOf(lowerer.typeOf(node))?.kind)) return undefined;
  const source = ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression) ? node.expression : node;
  return lowerer.isIslandExpr(source.expression) || undefined;
});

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

// `catch (error: any)`, or a binding that `instanceof` has narrowed to a package's class.
lowerFirst('caughtRead', (lowerer, node, local, loc) => (
  lowerer.mapTypeOf(lowerer.typeOf(node))?.kind === 'jsval' ? converted('jsMarshal', caught(local, loc), JSVAL) : undefined
));

lowerFirst('lowerInstanceOf', (lowerer, { left, right }, loc) => {
  const local = lowerer.caughtLocalOf(left);
  if (!local || !lowerer.isIslandExpr(right)) return undefined;
  const args = [converted('jsMarshal', caught(local, loc), JSVAL), lowerer.lowerExpr(right)];
  return { kind: 'jsOp', op: 'instanceOf', args, type: ir.BOOL, loc };
});

lowerFirst('lowerAsExpression', (lowerer, cast) => {
  const local = lowerer.caughtLocalOf(cast.expression);
  if (!local && !lowerer.isIslandExpr(cast.expression)) return undefined;
  const type = lowerer.mapTypeOf(lowerer.typeOf(cast));
  if (local) {
    const unknown = caught(local, locOf(cast));
    if (type?.kind === 'jsval') return converted('jsMarshal', unknown, JSVAL);
    return type?.kind === 'record' && lowerer.jsonSafe(type) ? converted('dynCheck', unknown, type) : undefined;
  }
  // A place of these types takes a package's value, and yet a cast to one is refused.
  const fits = type && (['dyn', 'bytes', 'promise'].includes(type.kind) || type.className === '%Error');
  return fits ? lowerer.coerceInto(cast, lowerer.lowerExpr(cast.expression), type) : undefined;
});

/** @type {(lowerer: any, node: any) => boolean} Whether it is a package's value, whatever its declared type. */
function isFromPackage(lowerer, node) {
  if (ts.isCallExpression(node) || ts.isPropertyAccessExpression(node)) return isFromPackage(lowerer, node.expression);
  const variable = ts.isIdentifier(node) ? lowerer.peekLocal(node) ?? lowerer.globalOf(node) : undefined;
  return variable?.type.kind === 'jsval' || lowerer.isIslandExpr(node);
}

// `Promise.all([a(), b()])` and its kin, where a promise is a package's, are left to Node.
lowerFirst('lowerExpr', (lowerer, call) => {
  if (!ts.isCallExpression(call) || !ts.isPropertyAccessExpression(call.expression) || call.arguments.length !== 1) return undefined;
  const [list] = call.arguments;
  if (!ts.isArrayLiteralExpression(list) || list.elements.some(ts.isSpreadElement)) return undefined;
  const name = lowerer.stdlibGlobalMember(call.expression, 'Promise');
  if (!['all', 'allSettled', 'any', 'race'].includes(name)) return undefined;
  if (!list.elements.some((/** @type {unknown} */ element) => isFromPackage(lowerer, element))) return undefined;
  const loc = locOf(call);
  const promises = list.elements.map((/** @type {unknown} */ element) => lowerer.jsvalIn(lowerer.lowerExpr(element), element));
  return operation('callMethod', [operation('globalGet', [], loc, 'Promise'), operation('arrLit', promises, loc)], loc, name);
});
