// Types of the standard library that are kept in Node because of what they hold, or where they come from.
import { lowerFirst, ts } from './compiler.mjs';
import { builtinValue, callOf } from './left_to_node.mjs';
import { isKeptInNode, keptInNode } from './moves.mjs';

/** @import { Expression } from './compiler.mjs' */

const COLLECTIONS = ['Map', 'ReadonlyMap', 'ReadonlySet', 'Set', 'WeakMap', 'WeakSet'];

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
