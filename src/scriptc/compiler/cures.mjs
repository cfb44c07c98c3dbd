// Works out from scriptc's refusals what has to move to Node.
import { functionAt, ir, lowerFirst, replaceMethod, ts, walk } from './compiler.mjs';
import { asDeclared } from './expressions.mjs';
import { isLink } from './left_to_node.mjs';
import { moveClass } from './moved_classes.mjs';
import { moveModuleOf } from './moved_modules.mjs';
import { cures, moved } from './moves.mjs';

/** Words of the refusals of a value that cannot go to Node, or come from it. */
const CANNOT_CROSS = /dynamically-executed|'any' value|cast of 'any'/;

/** The kinds of compiled value that cross, as copies, if all that they hold does. */
const COPIED = ['array', 'func', 'promise', 'record', 'union'];
/** The kinds that cross as they are. */
const PLAIN = ['bool', 'bytes', 'dyn', 'f64', 'jsval', 'nullT', 'string', 'undefinedT', 'void'];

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
  const isNamed = symbol?.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface) && !COPIED.includes(mapped?.kind);
  if (isNamed && (moveClass(lowerer, symbol) || moveModuleOf(lowerer, symbol))) return;
  if (isNamed && lowerer.isStdlibSymbol(symbol) && !['Array', 'Promise', 'ReadonlyArray'].includes(symbol.name)) moved.add(type);
  else for (const part of partsOf(lowerer, type)) moveObstacles(lowerer, part, seen);
}

/** @type {(lowerer: any, type: any) => boolean} */
const isPlain = (lowerer, type) => ['bool', 'f64', 'jsval', 'string'].includes(lowerer.mapTypeOf(type)?.kind);

cures.push((lowerer, node, message) => {
  if (!CANNOT_CROSS.test(message)) return;
  const { checker } = lowerer;
  const callback = functionAt(lowerer, node);
  for (const parameter of callback?.parameters ?? []) {
    const type = lowerer.typeOf(parameter.name);
    if (!isPlain(lowerer, type)) moved.add(parameter);
    moveObstacles(lowerer, type);
  }
  if (callback) return moveObstacles(lowerer, checker.getReturnTypeOfSignature(checker.getSignatureFromDeclaration(callback)));
  moveObstacles(lowerer, lowerer.typeOf(node));
  moveObstacles(lowerer, ts.isExpression(node) && checker.getContextualType(node));
});

/** @type {(lowerer: any, node: any) => boolean} Whether it starts from a package's value. */
const startsInNode = (lowerer, node) => lowerer.isIslandExpr(node) || (isLink(node) && startsInNode(lowerer, node.expression));

// A callback may be refused for what it does with the copy of an argument.
cures.push((lowerer, node) => {
  for (let around = node; around.parent; around = around.parent) {
    if (!around.parameters || !ts.isCallExpression(around.parent) || !startsInNode(lowerer, around.parent.expression)) continue;
    for (const parameter of around.parameters) if (!isPlain(lowerer, lowerer.typeOf(parameter.name))) moved.add(parameter);
  }
});

// A moved parameter takes the package's value as it is.
lowerFirst('paramShape', (_, parameter) => {
  if (!moved.has(parameter)) return undefined;
  const mode = parameter.dotDotDotToken ? 'islandRest' : parameter.initializer || parameter.questionToken ? 'omittable' : 'required';
  return { type: ir.JSVAL, mode, ...parameter.initializer && { bodyType: ir.JSVAL } };
});

// These come from checks of the finished expression, when it is too late to try another way.
cures.push((_, node, message) => {
  if (!/passing 'any'-typed values|jsval/.test(message)) return;
  let link = /passing 'any'|arg \d/.test(message) ? node.parent : node;
  if (ts.isCallExpression(link.parent) && link.parent.expression === link) link = link.parent;
  moved.add(link);
});

// A variable may hold a package's string or number, as that of a loop over a package's list does.
cures.push((_, node) => walk(node, (inner) => ts.isIdentifier(inner) && inner.parent.name !== inner && moved.add(inner)));
replaceMethod('lowerExpr', (lowerer, own, node) => (ts.isIdentifier(node) && moved.has(node) ? asDeclared(lowerer, node, own(node)) : own(node)));

// A part of a built-in module that scriptc lacks, or a type of the standard library that it has no form for.
cures.push((lowerer, node, message) => {
  if (CANNOT_CROSS.test(message)) return;
  let call = node;
  while (ts.isExpression(call.parent) && !call.arguments || ts.isPropertyAssignment(call.parent) || ts.isObjectLiteralExpression(call)) call = call.parent;
  if (call.arguments) moveModuleOf(lowerer, lowerer.typeOf(call.expression).getSymbol());
  const used = ts.isCallExpression(node) || ts.isNewExpression(node) ? node.expression : node;
  const receiver = ts.isPropertyAccessExpression(used) ? used.expression : used;
  for (const type of [node, used, receiver].map((each) => lowerer.typeOf(each))) {
    const symbol = type.getSymbol();
    if (moveModuleOf(lowerer, symbol)) continue;
    const isStandard = symbol?.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface) && lowerer.isStdlibSymbol(symbol);
    if (lowerer.mapTypeOf(type) || !(type.flags & ts.TypeFlags.Object)) continue;
    if (isStandard) moveObstacles(lowerer, type);
    if (isStandard ? !lowerer.checker.isArrayType(type) && symbol.name !== 'Promise' : message.includes('values of type')) moved.add(type);
  }
});
