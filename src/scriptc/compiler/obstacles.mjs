// Works out from scriptc's refusals which types have to move to Node.
import { functionAt, isHandle, ts } from './compiler.mjs';
import { moveClass } from './moved_classes.mjs';
import { moveModuleOf } from './moved_modules.mjs';
import { moveParameters } from './moved_parameters.mjs';
import { cures, moved } from './moves.mjs';

/** Words of the refusals of a value that cannot go to Node, or come from it. */
const CANNOT_CROSS = /dynamically-executed|'any' value|cast of 'any'/;

/** The kinds of compiled value that cross, as copies, if all that they hold does. */
const COPIED = ['array', 'func', 'promise', 'record', 'union'];
/** The kinds that cross as they are. */
const PLAIN = ['bool', 'bytes', 'dyn', 'f64', 'jsval', 'nullT', 'string', 'undefinedT', 'void'];

/** @type {(symbol: any) => boolean} */
const hasName = (symbol) => Boolean(symbol?.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface));

/** @type {(lowerer: any, type: any) => any[]} The types of what a value of this type holds, takes or gives. */
function partsOf({ checker }, type) {
  if (type.isUnionType() || type.isIntersectionType()) return ts.constituentTypes(type);
  const typeOf = (/** @type {unknown} */ symbol) => checker.getTypeOfSymbol(symbol);
  const [signature] = checker.getCallSignatures(type);
  if (signature) return [...signature.getParameters().map(typeOf), checker.getReturnTypeOfSignature(signature)];
  const held = type.isTypeReference() ? checker.getTypeArguments(type) : [];
  return held.length > 0 ? held : checker.getPropertiesOfType(type).map(typeOf);
}

/** @type {(lowerer: any, type: any, seen?: Set<unknown>) => void} Moves whatever keeps a value of this type from crossing. */
function moveObstacles(lowerer, type, seen = new Set()) {
  if (!type || seen.has(type)) return;
  seen.add(type);
  const [mapped, symbol] = [lowerer.mapTypeOf(type), type.getSymbol()];
  if (PLAIN.includes(mapped?.kind) || mapped?.className === '%Error') return;
  const isNamed = hasName(symbol) && !COPIED.includes(mapped?.kind);
  if (isNamed && (moveClass(lowerer, symbol) || moveModuleOf(lowerer, symbol))) return;
  if (isNamed && lowerer.isStdlibSymbol(symbol) && !['Array', 'Promise', 'ReadonlyArray'].includes(symbol.name)) moved.add(type);
  else for (const part of partsOf(lowerer, type)) moveObstacles(lowerer, part, seen);
}

cures.push((lowerer, node, message) => {
  if (!CANNOT_CROSS.test(message)) return;
  const { checker } = lowerer;
  const callback = functionAt(lowerer, node);
  const types = callback
    ? [...callback.parameters.map((/** @type {any} */ { name }) => lowerer.typeOf(name)), checker.getReturnTypeOfSignature(checker.getSignatureFromDeclaration(callback))]
    : [lowerer.typeOf(node), ts.isExpression(node) && checker.getContextualType(node)];
  for (const type of types) moveObstacles(lowerer, type);
  if (callback) moveParameters(lowerer, callback);
});

/** @type {(node: any) => any} The call or `new` that `node` is, or is in an argument of. */
function callAround(node) {
  if (node.arguments) return node;
  return ts.isExpression(node.parent) || ts.isPropertyAssignment(node.parent) ? callAround(node.parent) : undefined;
}

// A part of a built-in module that scriptc lacks, or a type that it has no form for.
cures.push((lowerer, node, message) => {
  if (CANNOT_CROSS.test(message)) return;
  const call = callAround(node);
  if (call && isHandle(lowerer, lowerer.typeOf(call))) moved.add(lowerer.typeOf(call).getSymbol());
  const used = node.arguments ? node.expression : node;
  const suspects = [node, used, ts.isPropertyAccessExpression(used) && used.expression, call?.expression].filter(Boolean);
  for (const type of suspects.map((each) => lowerer.typeOf(each))) {
    const symbol = type.getSymbol();
    if (moveModuleOf(lowerer, symbol) || !(type.flags & ts.TypeFlags.Object) || lowerer.mapTypeOf(type)) continue;
    if (hasName(symbol) && lowerer.isStdlibSymbol(symbol)) moveObstacles(lowerer, type);
    else if (message.includes('values of type')) moved.add(type);
  }
});
