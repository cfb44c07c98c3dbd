// Spreads a package's iterable, spreads into a package's call, and joins a list of a package's values.
// scriptc refuses each, so Node builds the list.
import { converted, ir, locOf, lowerFirst, operation, tryLowerExpression, ts } from './compiler.mjs';

/** @import { Expression, Type } from './compiler.mjs' */

/** @type {(lowerer: any, node: any) => boolean} */
const spreadsPackageValue = (lowerer, node) => ts.isSpreadElement(node) && tryLowerExpression(lowerer, node.expression)?.type.kind === 'jsval';

/** @type {(lowerer: any, node: any) => Expression} */
const inNode = (lowerer, node) => lowerer.jsvalIn(lowerer.lowerExpr(node), node);

/** @type {(global: string, name: string, args: Expression[], loc: object) => Expression} */
const callGlobal = (global, name, args, loc) => operation('callMethod', [operation('globalGet', [], loc, global), ...args], loc, name);

/** @type {(lowerer: any, elements: any[], loc: object) => Expression} `[...elements]`, as an array in Node. */
function listOf(lowerer, elements, loc) {
  const parts = elements.map((element) => (ts.isSpreadElement(element)
    ? callGlobal('Array', 'from', [inNode(lowerer, element.expression)], loc)
    : operation('arrLit', [inNode(lowerer, element)], loc)));
  return operation('callMethod', [operation('arrLit', [], loc), ...parts], loc, 'concat');
}

/** @type {(lowerer: any, list: any, expected?: Type) => Expression | undefined} */
function spreadInNode(lowerer, list, expected) {
  if (!ts.isArrayLiteralExpression(list)) return undefined;
  if (!list.elements.some((/** @type {unknown} */ element) => spreadsPackageValue(lowerer, element))) return undefined;
  const type = expected ?? lowerer.mapTypeOf(lowerer.checker.getContextualType(list) ?? lowerer.typeOf(list));
  const own = type?.kind === 'jsval' || type?.kind === 'array' ? type : lowerer.mapTypeOf(lowerer.typeOf(list));
  const value = listOf(lowerer, list.elements, locOf(list));
  return own?.kind === 'array' && lowerer.boundaryExitSafe(own) ? converted('jsExit', value, own) : value;
}

lowerFirst('lowerExpr', (lowerer, node) => spreadInNode(lowerer, node));
lowerFirst('lowerArrayLiteral', spreadInNode);

lowerFirst('lowerCall', (lowerer, call) => {
  const callee = call.expression;
  const receiver = ts.isPropertyAccessExpression(callee) ? callee.expression : undefined;
  // The receiver is read twice, so it must be a plain name.
  const isPackages = receiver ? ts.isIdentifier(receiver) && lowerer.isIslandExpr(receiver) : lowerer.isIslandExpr(callee);
  if (!isPackages || !call.arguments.some(ts.isSpreadElement) || call.questionDotToken || callee.questionDotToken) return undefined;
  if (/\.[cm]?js$/.test(call.getSourceFile().fileName)) return undefined;
  const loc = locOf(call);
  const self = receiver ? inNode(lowerer, receiver) : operation('undefLit', [], loc);
  const result = callGlobal('Reflect', 'apply', [inNode(lowerer, callee), self, listOf(lowerer, call.arguments, loc)], loc);
  const type = lowerer.mapTypeOf(lowerer.typeOf(call));
  return ['f64', 'string', 'bool'].includes(type?.kind) ? converted('jsExit', result, type) : result;
});

// The declared type does not show that the elements are a package's, as after `map`.
lowerFirst('lowerCall', (lowerer, call) => {
  const callee = call.expression;
  if (!ts.isPropertyAccessExpression(callee) || callee.name.text !== 'join' || callee.questionDotToken) return undefined;
  const list = lowerer.checker.isArrayType(lowerer.typeOf(callee.expression)) ? tryLowerExpression(lowerer, callee.expression) : null;
  if (list?.type.kind !== 'array' || list.type.elem.kind !== 'jsval') return undefined;
  const args = [lowerer.jsvalIn(list, call), ...call.arguments.map((/** @type {unknown} */ node) => inNode(lowerer, node))];
  return converted('jsExit', operation('callMethod', args, locOf(call), 'join'), ir.STRING);
});
