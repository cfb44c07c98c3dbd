// Where scriptc refuses an expression, Node works it out if it can: a spread, a property, a method, or one of the
// globals that scriptc lacks, such as `Intl`.
import { isHandle, locOf, lowerFirst, lowerIfRefused, tryLowerExpression, ts } from './compiler.mjs';
import { asDeclared, builtinIn, converted, globalIn, helperCall, keeping, operation, text } from './expressions.mjs';
import { moved } from './moves.mjs';
import { passingThis } from './receivers.mjs';

/** @import { Expression, Type } from './compiler.mjs' */

/** These mean something else in Node than in the compiled module. */
const OWN_TO_A_MODULE = ['__dirname', '__filename', 'eval', 'exports', 'module', 'require'];
/** Functions that change their first argument, or need that very object. A copy will not do. */
const NEEDS_ORIGINAL = /^(assign|define\w+|delete\w+|freeze|is|preventExtensions|Proxy|randomFill\w*|getRandomValues|seal|set|setPrototypeOf|WeakRef)$/;
/** The methods that leave an array as it is, so they can run on a copy. */
const READS_ONLY = /^(at|concat|every|filter|find\w*|flat\w*|forEach|includes|indexOf|join|lastIndexOf|map|reduce\w*|some|to[A-Z]\w+)$/;
/** The kinds of value that nothing can change, so that a copy is as good. */
const UNCHANGING = ['bigint', 'bool', 'date', 'f64', 'jsval', 'promise', 'string'];

/** @type {(value: Expression) => boolean} */
const isPackages = ({ type }) => type.kind === 'jsval';

/** @type {(lowerer: any, node: any) => boolean} Whether its value is a package's, whatever its declared type. */
export const isFromNode = (lowerer, node) => tryLowerExpression(lowerer, node)?.type.kind === 'jsval';

/** @type {(lowerer: any, node: any) => Expression | undefined} Node's own, of a global or a built-in module or a part of one. */
export function builtinValue(lowerer, node) {
  const loc = locOf(node);
  if (ts.isPropertyAccessExpression(node)) {
    const owner = !node.questionDotToken && builtinValue(lowerer, node.expression);
    return owner ? operation('getProp', [owner], loc, node.name.text) : undefined;
  }
  if (!ts.isIdentifier(node)) return undefined;
  const whole = lowerer.builtinNamespaceModuleOf(node);
  if (whole) return builtinIn(`node:${whole}`, loc);
  const part = lowerer.builtinImportOf(node);
  if (part) return operation('getProp', [builtinIn(`node:${part.module}`, loc)], loc, part.member);
  return lowerer.isStdlibGlobal(node, node.text) && !OWN_TO_A_MODULE.includes(node.text) ? globalIn(node.text, loc) : undefined;
}

/** @type {(node: any) => boolean} */
const isLiteral = (node) => ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node);

/** @type {(lowerer: any, node: any) => Expression} Its value, in Node. */
export function inNode(lowerer, node) {
  if (ts.isAsExpression(node) && isLiteral(node.expression)) return inNode(lowerer, node.expression);
  return builtinValue(lowerer, node) ?? (isLiteral(node) ? literal(lowerer, node) : undefined) ?? lowerer.jsvalIn(lowerer.lowerExpr(node), node);
}

/** @type {(lowerer: any, nodes: any[], loc: object) => Expression} `[...nodes]` */
function listOf(lowerer, nodes, loc) {
  if (!nodes.some(ts.isSpreadElement)) return operation('arrLit', nodes.map((node) => inNode(lowerer, node)), loc);
  const parts = nodes.map((node) => (ts.isSpreadElement(node)
    ? operation('callMethod', [globalIn('Array', loc), inNode(lowerer, node.expression)], loc, 'from')
    : listOf(lowerer, [node], loc)));
  return operation('callMethod', [operation('arrLit', [], loc), ...parts], loc, 'concat');
}

/** @type {(lowerer: any, object: Expression, property: any) => Expression} The object, with one more part of its literal. */
function withProperty(lowerer, object, property) {
  const [loc, { name }] = [locOf(property), property];
  if (ts.isSpreadAssignment(property)) return helperCall('spreadInto', [object, inNode(lowerer, property.expression)], loc);
  const key = ts.isComputedPropertyName(name) ? inNode(lowerer, name.expression) : text(name.text, loc);
  const value = property.body ? passingThis(lowerer, property)
    : property.initializer ? inNode(lowerer, property.initializer) : lowerer.jsvalIn(lowerer.lowerShorthandValue(property), property);
  const kind = ts.isGetAccessorDeclaration(property) ? 'get' : ts.isSetAccessorDeclaration(property) ? 'set' : 'value';
  return helperCall('defineMember', [object, key, value, text(kind, loc)], loc);
}

/** @type {(lowerer: any, node: any) => Expression | undefined} An array or object literal. */
function literal(lowerer, node) {
  const loc = locOf(node);
  if (ts.isArrayLiteralExpression(node)) return listOf(lowerer, node.elements, loc);
  if (node.properties.some((/** @type {any} */ { name }) => name?.text === '__proto__')) return undefined;
  return node.properties.reduce((/** @type {Expression} */ object, /** @type {any} */ each) => withProperty(lowerer, object, each), operation('objLit', [], loc));
}

/** @type {(lowerer: any, list: any, expected?: Type) => Expression | undefined} */
function arrayLiteral(lowerer, list, expected) {
  const own = expected ?? lowerer.mapTypeOf(lowerer.typeOf(list));
  const value = listOf(lowerer, list.elements, locOf(list));
  return own?.kind === 'array' && lowerer.boundaryExitSafe(own) ? converted('jsExit', value, own) : value;
}

/** @type {(lowerer: any, target: Expression, call: any, name?: string) => Expression} Calls it, or its method of that name. */
export function callOf(lowerer, target, call, name) {
  const [loc, isNew, nodes] = [locOf(call), ts.isNewExpression(call), call.arguments ?? []];
  const list = listOf(lowerer, nodes, loc);
  if (!nodes.some(ts.isSpreadElement)) return operation(isNew ? 'construct' : name ? 'callMethod' : 'callFn', [target, ...list.args], loc, name);
  /** @type {(how: string, ...args: Expression[]) => Expression} */
  const reflect = (how, ...args) => operation('callMethod', [globalIn('Reflect', loc), ...args, list], loc, how);
  if (!name) return isNew ? reflect('construct', target) : reflect('apply', target, operation('undefLit', [], loc));
  return keeping(lowerer, [target], (self) => reflect('apply', operation('getProp', [self], loc, name), self));
}

/** @type {(lowerer: any, node: any, method?: string) => Expression | undefined} Its value in Node, unless a copy would not do. */
function receiverOf(lowerer, node, method = '') {
  const builtin = builtinValue(lowerer, node);
  if (builtin) return builtin;
  const value = lowerer.lowerExpr(node);
  const { kind, elem } = value.type;
  const canBeCopied = UNCHANGING.includes(kind) || value.type.className === '%Error' || (UNCHANGING.includes(elem?.kind) && READS_ONLY.test(method));
  return canBeCopied ? lowerer.jsvalIn(value, node) : undefined;
}

/** @type {(lowerer: any, call: any) => Expression | undefined} A call, or a `new`. */
function callInNode(lowerer, call) {
  const { expression: callee, arguments: [first] = [] } = call;
  const name = ts.isCallExpression(call) && ts.isPropertyAccessExpression(callee) ? callee.name.text : undefined;
  const needsOriginal = first && !isLiteral(first) && NEEDS_ORIGINAL.test(name ?? callee.text ?? '') && builtinValue(lowerer, callee);
  if (needsOriginal && !receiverOf(lowerer, first)) return undefined;
  const target = receiverOf(lowerer, name ? callee.expression : callee, name);
  return target && callOf(lowerer, target, call, name);
}

/** @type {(lowerer: any, node: any) => Expression | undefined} A property, an element or a call. */
function linkInNode(lowerer, node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) return callInNode(lowerer, node);
  const [loc, object] = [locOf(node), receiverOf(lowerer, node.expression)];
  if (!object) return undefined;
  if (ts.isPropertyAccessExpression(node)) return operation('getProp', [object], loc, node.name.text);
  return operation('getIdx', [object, inNode(lowerer, node.argumentExpression)], loc);
}

/** @type {(node: any) => boolean} */
export const isLink = (node) => ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);

/** @type {(lowerer: any, node: any) => boolean} Whether it has a `?.` that has not been tested yet. */
const isOptional = (lowerer, node) => isLink(node) && (lowerer.chainBlocked(node) || isOptional(lowerer, node.expression));

/** @type {(lowerer: any, node: any) => boolean} Whether it goes on from a package's value that `?.` has just tested. */
function followsTest(lowerer, node) {
  if (!isLink(node) || lowerer.chainBlocked(node) || lowerer.chainRecvByNode.has(node)) return false;
  const tested = lowerer.chainRecvByNode.get(node.expression);
  return (tested && isPackages(tested)) || followsTest(lowerer, node.expression);
}

/** @type {(lowerer: any, node: any) => Expression | undefined} */
function workOutInNode(lowerer, node) {
  if (ts.isArrayLiteralExpression(node)) return arrayLiteral(lowerer, node);
  if (ts.isObjectLiteralExpression(node)) return literal(lowerer, node);
  if (isHandle(lowerer, lowerer.typeOf(node))) return undefined;
  const value = isLink(node) && !isOptional(lowerer, node) ? linkInNode(lowerer, node) : builtinValue(lowerer, node);
  return value && asDeclared(lowerer, node, value);
}

/** @type {(lowerer: any, call: any) => boolean} scriptc takes these with a package's value, and then fails or adds jobs. */
function wouldGoWrong(lowerer, call) {
  const [first] = ts.isCallExpression(call) ? call.arguments : [];
  if (!first || !/^(structuredClone|Promise\.(all|allSettled|any|race))$/.test(call.expression.getText())) return false;
  return (ts.isArrayLiteralExpression(first) ? first.elements : [first]).some((/** @type {unknown} */ part) => isFromNode(lowerer, part));
}

lowerFirst('lowerExpr', (lowerer, node) => {
  // scriptc would go by the declared types for the rest of such a chain, and fail.
  if (followsTest(lowerer, node)) return linkInNode(lowerer, node);
  const isWanted = isLink(node) && !lowerer.chainRecvByNode.has(node) && (moved.has(node) || wouldGoWrong(lowerer, node));
  return isWanted ? workOutInNode(lowerer, node) : undefined;
});

lowerIfRefused('lowerExpr', workOutInNode);
lowerIfRefused('lowerArrayLiteral', (lowerer, list, expected) => (expected ? arrayLiteral(lowerer, list, expected) : undefined));
lowerIfRefused('lowerExprExpecting', (lowerer, node, expected) => (expected?.kind === 'jsval' ? inNode(lowerer, node) : undefined));
lowerFirst('jsvalIn', (lowerer, value, node) => (
  node && !isPackages(value) && !lowerer.jsvalLiftable(value.type) ? builtinValue(lowerer, node) : undefined
));
