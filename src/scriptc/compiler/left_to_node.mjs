// Where scriptc refuses an expression that has a package's value in it, Node works it out: a spread, a property,
// a method, or a function such as `Object.entries`.
import { converted, ir, locOf, lowerIfRefused, operation, tryLowerExpression, ts } from './compiler.mjs';

/** @import { Expression, Type } from './compiler.mjs' */

/** The globals whose functions keep no state, so it does not matter on which side they run. */
const STATELESS = ['Array', 'JSON', 'Math', 'Number', 'Object', 'Promise', 'Reflect', 'String'];
/** The methods that leave an array as it is, so they can run on a copy. */
const READS_ONLY = ['at', 'flat', 'includes', 'indexOf', 'join', 'lastIndexOf', 'toReversed', 'toSorted', 'toString'];

/** @typedef {{ node: any, value: Expression }} Item An element or an argument. A spread's value is what it spreads. */

/** @type {(lowerer: any, nodes: any[]) => Item[]} */
const itemsOf = (lowerer, nodes) => nodes.map((node) => ({ node, value: lowerer.lowerExpr(ts.isSpreadElement(node) ? node.expression : node) }));

/** @type {(value: Expression) => boolean} */
const isPackages = ({ type }) => type.kind === 'jsval';

/** @type {(value: Expression) => boolean} */
const holdsPackages = (value) => isPackages(value) || (value.type.kind === 'array' && value.type.elem.kind === 'jsval');

/** @type {(name: string, loc: object) => Expression} */
const globalIn = (name, loc) => operation('globalGet', [], loc, name);

/** @type {(lowerer: any, items: Item[], loc: object) => Expression} `[...items]`, as an array in Node. */
function listOf(lowerer, items, loc) {
  const parts = items.map(({ node, value }) => {
    const inNode = lowerer.jsvalIn(value, node);
    return ts.isSpreadElement(node) ? operation('callMethod', [globalIn('Array', loc), inNode], loc, 'from') : operation('arrLit', [inNode], loc);
  });
  return operation('callMethod', [operation('arrLit', [], loc), ...parts], loc, 'concat');
}

/** @type {(lowerer: any, node: any, value: Expression) => Expression} As elsewhere, only a primitive leaves Node. */
function asDeclared(lowerer, node, value) {
  const type = lowerer.mapTypeOf(lowerer.typeOf(node));
  return ['f64', 'string', 'bool'].includes(type?.kind) ? converted('jsExit', value, type) : value;
}

/** @type {(lowerer: any, list: any, expected?: Type) => Expression | undefined} */
function arrayLiteral(lowerer, list, expected) {
  if (!list.elements.some(ts.isSpreadElement)) return undefined;
  const own = expected ?? lowerer.mapTypeOf(lowerer.typeOf(list));
  const spreads = list.elements.filter(ts.isSpreadElement);
  // Compiled iterables only, in a place that takes any value.
  if (!expected && own?.kind === 'array' && !spreads.some((/** @type {any} */ { expression }) => isFromNode(lowerer, expression))) {
    return lowerer.lowerArrayLiteral(list, own);
  }
  const items = itemsOf(lowerer, list.elements);
  if (!items.some(({ value }) => holdsPackages(value))) return undefined;
  const value = listOf(lowerer, items, locOf(list));
  return own?.kind === 'array' && lowerer.boundaryExitSafe(own) ? converted('jsExit', value, own) : value;
}

/** @type {(lowerer: any, node: any) => boolean} */
const isFromNode = (lowerer, node) => tryLowerExpression(lowerer, node)?.type.kind === 'jsval';

/** @type {(lowerer: any, call: any) => Expression | undefined} */
function callInNode(lowerer, call) {
  const callee = call.expression;
  const loc = locOf(call);
  const isMethod = ts.isPropertyAccessExpression(callee);
  const name = isMethod ? callee.name.text : '';
  const global = isMethod ? STATELESS.find((each) => lowerer.stdlibGlobalMember(callee, each) === name) : undefined;
  const target = global ? globalIn(global, loc) : lowerer.lowerExpr(isMethod ? callee.expression : callee);
  if (!isPackages(target) && !(holdsPackages(target) && READS_ONLY.includes(name))) return undefined;
  const items = itemsOf(lowerer, call.arguments);
  if (global && !items.some(({ value }) => holdsPackages(value))) return undefined;
  // A copy would take the change.
  if (global && /^(assign|define|delete|freeze|preventE|seal|set)/.test(name) && !isPackages(items[0].value)) return undefined;
  const self = lowerer.jsvalIn(target, callee);
  if (!call.arguments.some(ts.isSpreadElement)) {
    const args = [self, ...items.map(({ node, value }) => lowerer.jsvalIn(value, node))];
    return isMethod ? operation('callMethod', args, loc, name) : undefined;
  }
  // A method's object is read twice.
  if (isMethod && !global && !ts.isIdentifier(callee.expression)) return undefined;
  const [method, receiver] = isMethod ? [operation('getProp', [self], loc, name), self] : [self, operation('undefLit', [], loc)];
  return operation('callMethod', [globalIn('Reflect', loc), method, receiver, listOf(lowerer, items, loc)], loc, 'apply');
}

/** @type {(node: any) => boolean} Whether a `?.` may cut it short. */
const isOptional = (node) => Boolean(node.questionDotToken) || (isLink(node) && isOptional(node.expression));

/** @type {(node: any) => boolean} */
const isLink = (node) => ts.isCallExpression(node) || ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);

lowerIfRefused('lowerExpr', (lowerer, node) => {
  if (ts.isArrayLiteralExpression(node)) return arrayLiteral(lowerer, node);
  if (isOptional(node)) return undefined;
  if (ts.isCallExpression(node)) {
    const result = callInNode(lowerer, node);
    return result && asDeclared(lowerer, node, result);
  }
  const object = ts.isPropertyAccessExpression(node) ? lowerer.lowerExpr(node.expression) : undefined;
  return object && isPackages(object) ? asDeclared(lowerer, node, operation('getProp', [object], locOf(node), node.name.text)) : undefined;
});

lowerIfRefused('lowerArrayLiteral', (lowerer, list, expected) => (expected ? arrayLiteral(lowerer, list, expected) : undefined));
