// Where scriptc refuses an expression that has a package's value in it, Node works it out: a spread, a property,
// a method, or a function such as `Object.entries`.
import { converted, ir, locOf, lowerFirst, lowerIfRefused, operation, tryLowerExpression, ts } from './compiler.mjs';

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

/** @type {(value: string, loc: object) => Expression} */
const text = (value, loc) => converted('jsMarshal', { kind: 'strLit', value, type: ir.STRING, loc }, ir.JSVAL);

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

/** @type {(lowerer: any, object: any) => Expression | undefined} */
function objectLiteral(lowerer, object) {
  const loc = locOf(object);
  const isPlain = (/** @type {any} */ property) => (ts.isPropertyAssignment(property) || ts.isShorthandPropertyAssignment(property))
    && (ts.isIdentifier(property.name) || ts.isStringLiteral(property.name)) && property.name.text !== '__proto__';
  const spreads = object.properties.filter(ts.isSpreadAssignment);
  if (spreads.length + object.properties.filter(isPlain).length < object.properties.length) return undefined;
  if (!spreads.some((/** @type {any} */ { expression }) => isFromNode(lowerer, expression))) return undefined;
  const parts = object.properties.map((/** @type {any} */ property) => {
    const node = property.expression ?? property.initializer;
    const value = lowerer.jsvalIn(node ? lowerer.lowerExpr(node) : lowerer.lowerShorthandValue(property), property);
    return ts.isSpreadAssignment(property) ? value : operation('objLit', [text(property.name.text, loc), value], loc);
  });
  return operation('callMethod', [globalIn('Object', loc), operation('objLit', [], loc), ...parts], loc, 'assign');
}

/** @type {(lowerer: any, node: any) => boolean} */
const isFromNode = (lowerer, node) => tryLowerExpression(lowerer, node)?.type.kind === 'jsval';

/** @type {(lowerer: any, callee: any, loc: object) => { owner: Expression, name: string } | undefined} A function that Node has too. */
function sharedFunction(lowerer, callee, loc) {
  const isMethod = ts.isPropertyAccessExpression(callee);
  const global = isMethod && STATELESS.find((each) => lowerer.stdlibGlobalMember(callee, each) === callee.name.text);
  if (global) return { owner: globalIn(global, loc), name: callee.name.text };
  const imported = isMethod ? lowerer.builtinMemberOf(callee) : ts.isIdentifier(callee) && lowerer.builtinImportOf(callee);
  if (!imported) return undefined;
  return { owner: operation('callMethod', [globalIn('process', loc), text(imported.module, loc)], loc, 'getBuiltinModule'), name: imported.member };
}

/** @type {(lowerer: any, call: any) => Expression | undefined} */
function callInNode(lowerer, call) {
  const callee = call.expression;
  const loc = locOf(call);
  const shared = sharedFunction(lowerer, callee, loc);
  const name = shared?.name ?? (ts.isPropertyAccessExpression(callee) ? callee.name.text : undefined);
  const target = shared?.owner ?? lowerer.lowerExpr(name ? callee.expression : callee);
  if (!isPackages(target) && !(holdsPackages(target) && READS_ONLY.includes(name))) return undefined;
  const items = itemsOf(lowerer, call.arguments);
  // A list of a package's promises looks like one of compiled promises.
  if (shared && shared.owner.name !== 'Promise' && !items.some(({ value }) => holdsPackages(value))) return undefined;
  // A copy would take the change.
  if (shared && /^(assign|define|delete|freeze|preventE|seal|set)/.test(name) && !isPackages(items[0].value)) return undefined;
  const self = lowerer.jsvalIn(target, callee);
  if (!call.arguments.some(ts.isSpreadElement)) {
    const args = items.map(({ node, value }) => lowerer.jsvalIn(value, node));
    return operation(name ? 'callMethod' : 'callFn', [self, ...args], loc, name);
  }
  const list = listOf(lowerer, items, loc);
  if (!name) return operation('callMethod', [globalIn('Reflect', loc), self, operation('undefLit', [], loc), list], loc, 'apply');
  const localId = lowerer.declareHiddenLocal('%receiver', ir.JSVAL).id;
  const receiver = { kind: 'varRef', localId, type: ir.JSVAL, loc };
  const result = operation('callMethod', [globalIn('Reflect', loc), operation('getProp', [receiver], loc, name), receiver, list], loc, 'apply');
  return { kind: 'seqExpr', stmts: [{ kind: 'varDecl', localId, init: self, loc }], result, type: ir.JSVAL, loc };
}

/** @type {(node: any) => boolean} */
const isLink = (node) => ts.isCallExpression(node) || ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);

/** @type {(lowerer: any, node: any) => boolean} Whether it has a `?.` that has not been tested yet. */
const isOptional = (lowerer, node) => isLink(node) && (lowerer.chainBlocked(node) || isOptional(lowerer, node.expression));

/** @type {(lowerer: any, node: any) => boolean} Whether it goes on from a package's value that `?.` has just tested. */
const followsTest = (lowerer, node) => isLink(node) && !lowerer.chainBlocked(node) && !lowerer.chainRecvByNode.has(node)
  && (lowerer.chainRecvByNode.get(node.expression)?.type.kind === 'jsval' || followsTest(lowerer, node.expression));

// scriptc would go by the declared types for the rest of such a chain, and fail.
lowerFirst('lowerExpr', (lowerer, node) => {
  if (!followsTest(lowerer, node)) return undefined;
  if (ts.isCallExpression(node)) return callInNode(lowerer, node);
  const object = lowerer.lowerExpr(node.expression);
  if (ts.isPropertyAccessExpression(node)) return operation('getProp', [object], locOf(node), node.name.text);
  return operation('getIdx', [object, lowerer.jsvalIn(lowerer.lowerExpr(node.argumentExpression), node)], locOf(node));
});

lowerIfRefused('lowerExpr', (lowerer, node) => {
  if (ts.isArrayLiteralExpression(node)) return arrayLiteral(lowerer, node);
  if (ts.isObjectLiteralExpression(node)) return objectLiteral(lowerer, node);
  if (isOptional(lowerer, node)) return undefined;
  if (ts.isCallExpression(node)) {
    const result = callInNode(lowerer, node);
    return result && asDeclared(lowerer, node, result);
  }
  const object = ts.isPropertyAccessExpression(node) ? lowerer.lowerExpr(node.expression) : undefined;
  return object && isPackages(object) ? asDeclared(lowerer, node, operation('getProp', [object], locOf(node), node.name.text)) : undefined;
});

lowerIfRefused('lowerArrayLiteral', (lowerer, list, expected) => (expected ? arrayLiteral(lowerer, list, expected) : undefined));
