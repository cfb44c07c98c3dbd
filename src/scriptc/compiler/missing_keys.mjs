// TypeScript types `attributes.title` and `list[9]` as strings, though they may be missing. scriptc would throw where a
// package's value has no such key. Here the read may give `undefined`, as one of scriptc's own arrays may.
import { lowerFirst, replaceMethod, ts, walk } from './compiler.mjs';
import { converted } from './expressions.mjs';
import { startsInNode } from './moved_parameters.mjs';
import { cures, lastResorts, moved } from './moves.mjs';

/** @type {(type: { kind: string } | undefined) => boolean} */
const isChecked = (type) => ['bool', 'f64', 'string'].includes(type?.kind ?? '');

/** @type {(lowerer: any, object: any, key: any) => boolean} */
const isUnnamed = (lowerer, object, key) => !lowerer.checker.getPropertyOfType(lowerer.typeOf(object), key.text ?? '');

/** @type {(lowerer: any, node: any) => boolean} Whether it reads a key that its object's type does not name. */
function readsUnnamedKey(lowerer, node) {
  return ts.isElementAccessExpression(node) || (ts.isPropertyAccessExpression(node) && isUnnamed(lowerer, node.expression, node.name));
}

/** @type {(node: any) => boolean} As in `list[9].length` and `list[9]!`. */
const mustBeThere = ({ parent }) => ts.isNonNullExpression(parent) || (ts.isPropertyAccessExpression(parent) && !parent.questionDotToken);

/** The reads that have been made optional. @type {Set<object>} */
const optional = new Set();

replaceMethod('lowerExpr', (lowerer, own, node) => {
  const value = own(node);
  if (value.kind !== 'jsExit' || !isChecked(value.type) || !readsUnnamedKey(lowerer, node)) return value;
  if (ts.isTypeOfExpression(node.parent)) return value.value;
  if (moved.has(node) || mustBeThere(node)) return value;
  optional.add(node);
  return converted('jsExit', value.value, lowerer.withUndefinedArm(value.type));
});

// Where scriptc has no code for a value that may be missing, it is checked after all.
cures.push((lowerer, node) => walk(node, (inner) => {
  const symbol = ts.isIdentifier(inner) && lowerer.checker.getSymbolAtLocation(inner);
  const read = symbol ? lowerer.checker.valueDeclarationOf(symbol)?.initializer : inner;
  if (optional.has(read)) moved.add(read);
}));
lastResorts.push(() => optional.forEach((read) => moved.add(read)));

// A function's variable takes the type of its first value. A module's has its type by then.
replaceMethod('analyzeRuntimeOptionalArrayReads', (lowerer, own, parts) => {
  own(parts);
  const statements = parts.flatMap((/** @type {any} */ { topStmts }) => topStmts.filter(ts.isVariableStatement));
  for (const { name, initializer } of statements.flatMap((/** @type {any} */ each) => [...each.declarationList.declarations])) {
    const variable = initializer && ts.isIdentifier(name) && readsUnnamedKey(lowerer, initializer) && lowerer.globalOf(name);
    if (!isChecked(variable?.type) || moved.has(initializer) || !startsInNode(lowerer, initializer.expression)) continue;
    variable.type = lowerer.withUndefinedArm(variable.type);
    lowerer.runtimeOptionalGlobals.add(variable);
  }
});

// The names in `const { title } = attributes` keep the package's values.
lowerFirst('typeOf', (lowerer, name) => {
  const element = name.parent;
  if (!element || !ts.isBindingElement(element) || element.name !== name || element.initializer) return undefined;
  const source = ts.isVariableDeclaration(element.parent.parent) && element.parent.parent.initializer;
  const mayBeMissing = source && startsInNode(lowerer, source) && isUnnamed(lowerer, source, element.propertyName ?? name);
  return mayBeMissing ? lowerer.checker.anyType() : undefined;
});
