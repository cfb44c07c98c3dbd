// Lets more values cross to and from packages than scriptc does alone: errors, dates, and functions that take
// errors or bytes. Most go by way of `unknown`, which scriptc can put them in, and which crosses.
import { functionAt, hasModifier, ir, isHandle, locOf, lowerFirst, lowerIfRefused, replaceMethod, ts } from './compiler.mjs';
import { converted, globalIn, helperCall, operation } from './expressions.mjs';
import { builtinValue, callOf, inNode } from './left_to_node.mjs';
import { isKeptInNode, keptInNode, moved } from './moves.mjs';

/** @import { Expression, Type } from './compiler.mjs' */

const { DYN, JSVAL } = ir;
const COLLECTIONS = ['Map', 'ReadonlyMap', 'ReadonlySet', 'Set', 'WeakMap', 'WeakSet'];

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

/** @type {(local: any, loc: object) => Expression} The binding of a `catch`, as an `unknown`. */
const caught = (local, loc) => converted('caughtToDyn', { kind: 'varRef', localId: local.id, type: ir.CAUGHT, loc }, DYN);

// A package's type that is joined with another, as fastify's and hono's are, is still the package's.
keptInNode.push((lowerer, type) => {
  const parts = type.isIntersectionType() ? ts.constituentTypes(type) : [];
  const mapped = parts.map((/** @type {unknown} */ part) => lowerer.mapTypeOf(part)?.kind);
  // A branded string or number is a plain one.
  return mapped.includes('jsval') && !mapped.includes('string') && !mapped.includes('f64');
});

// A Set or Map of a package's values is one of Node's, as scriptc's cannot hold them.
keptInNode.push((lowerer, type) => {
  const symbol = type.getSymbol();
  if (!COLLECTIONS.includes(symbol?.name) || !lowerer.isStdlibSymbol(symbol) || !type.isTypeReference()) return false;
  const held = lowerer.checker.getTypeArguments(type);
  const kinds = held.map((/** @type {unknown} */ each) => lowerer.mapTypeOf(each)?.kind);
  // Anything else would go in as a copy. So might whatever is `any`.
  const isExact = kinds.every((/** @type {string} */ kind) => ['jsval', 'string', 'f64', 'bool'].includes(kind))
    && !held.some((/** @type {{ flags: number }} */ { flags }) => flags & ts.TypeFlags.Any);
  return isExact && kinds.includes('jsval');
});

/** @type {(lowerer: any, call: any) => Expression | undefined} What has a type that is kept in Node is made there. */
function madeInNode(lowerer, call) {
  const maker = builtinValue(lowerer, call.expression);
  const own = maker && lowerer.typeOf(call);
  const name = own?.getSymbol()?.name;
  // A bare `new Map()` has its type from where it goes.
  const types = name ? [own, lowerer.checker.getContextualType(call)] : [];
  const isInNode = types.some((type) => type?.getSymbol()?.name.endsWith(name) && isKeptInNode(lowerer, type));
  return maker && isInNode ? callOf(lowerer, maker, call) : undefined;
}

lowerFirst('lowerNew', madeInNode);
lowerFirst('lowerExpr', (lowerer, node) => (ts.isCallExpression(node) && ts.isIdentifier(node.expression) ? madeInNode(lowerer, node) : undefined));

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

// Thrown from Node, a package's error gets the form that `instanceof Error` and a cast expect.
replaceMethod('lowerStmt', (_, own, node) => {
  const statement = own(node);
  const isPackages = statement?.kind === 'throw' && statement.value.type.kind === 'jsval';
  return isPackages ? { ...statement, value: helperCall('raise', [statement.value], statement.loc) } : statement;
});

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

// A closure may name a constant before it has its value, as in `const server = app.listen(() => server.close())`.
// scriptc has that for its own values only.
replaceMethod('resolveKey', (lowerer, own, symbol, use) => {
  const found = own(symbol, use);
  const declaration = !found && use && !lowerer.globalsBySymbol.has(symbol) && lowerer.checker.valueDeclarationOf(symbol);
  if (!declaration || !ts.isVariableDeclaration(declaration) || !ts.isIdentifier(declaration.name) || !declaration.initializer) return found;
  const block = lowerer.activeStmtLists.find((/** @type {any} */ { stmts }) => stmts.includes(declaration.parent.parent));
  if (!block || block.ctx === lowerer.ctx || !lowerer.isIslandExpr(declaration.name)) return found;
  const [loc, name] = [locOf(declaration), declaration.name.text];
  const local = { id: `${name}.at${loc.start}`, name, type: JSVAL, mutable: true, boxed: true };
  block.ctx.locals.push(local);
  block.frame.set(symbol, local);
  block.out.push({ kind: 'varDecl', localId: local.id, init: operation('undefLit', [], loc), loc });
  lowerer.tdzPredeclared.set(symbol, local);
  return own(symbol, use);
});
