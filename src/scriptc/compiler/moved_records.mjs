// A record or an array crosses as a copy, which is fast, and as good as the original while neither is changed.
// Where the program could tell them apart, its type is moved to Node, and so there is no copy.
import { replaceMethod, ts, walk } from './compiler.mjs';
import { keptInNode, moved, refinements } from './moves.mjs';
import { targetOf } from './operators.mjs';

/** @import { Type } from './compiler.mjs' */

const CHANGES_AN_ARRAY = /^(copyWithin|fill|pop|push|reverse|shift|sort|splice|unshift)$/;

/** Records with the same fields pass for each other, so they move together. @type {(names: string[]) => string} */
const keyOfFields = (names) => `{${names.sort()}}`;

/** @type {(lowerer: any, type: any) => string | undefined} */
function keyOf(lowerer, type) {
  const { checker } = lowerer;
  const symbol = type.flags & ts.TypeFlags.Object && !checker.isArrayLikeType(type) ? type.getSymbol() : undefined;
  if (!symbol || symbol.flags & ts.SymbolFlags.Class || checker.getCallSignatures(type).length > 0) return undefined;
  if (symbol.flags & ts.SymbolFlags.Interface && lowerer.isStdlibSymbol(symbol)) return undefined;
  return keyOfFields(checker.getPropertiesOfType(type).map((/** @type {{ name: string }} */ { name }) => name));
}

let hasMovedAny = false;

/** @param {string} key */
function moveRecord(key) {
  moved.add(key);
  hasMovedAny = true;
}

keptInNode.push((lowerer, type) => hasMovedAny && moved.has(keyOf(lowerer, type)));

/** @typedef {{ fields: { name: string, type: Type }[], tuple?: boolean }} Shape */

/** @type {(shape: Shape) => string} */
const keyOfShape = ({ fields }) => keyOfFields(fields.map(({ name }) => name));

/** @type {(lowerer: any, types: Type[]) => Set<any>} These, and the types, shapes and unions inside them. */
function partsOf(lowerer, types) {
  const found = new Set(types);
  for (const part of /** @type {Set<any>} */ (found)) {
    const named = lowerer.shapes.get(part.shapeId) ?? lowerer.unions.get(part.unionId);
    const fields = part.fields?.map((/** @type {{ type: Type }} */ field) => field.type) ?? [];
    for (const inner of [named, part.elem, part.indexValue, ...fields, ...part.arms ?? []]) if (inner) found.add(inner);
  }
  return found;
}

/** @type {(module: object, kind: string) => Type[]} The types that values are converted to by `kind`, or as a callback's arguments. */
function typesMadeBy(module, kind) {
  const parts = new Set([module]);
  const types = [];
  for (const part of /** @type {Set<any>} */ (parts)) {
    if (part.kind === kind) types.push(part.type);
    if (part.kind === 'jsMarshal') types.push(...part.value.type.params ?? []);
    for (const inner of Object.values(part)) if (typeof inner === 'object' && inner) parts.add(inner);
  }
  return types;
}

// scriptc takes a value for the first record of a union whose fields it has, whatever its tag says, and then reads
// the wrong memory.
refinements.push((lowerer, module) => {
  for (const { arms = [] } of partsOf(lowerer, [...typesMadeBy(module, 'jsExit'), ...typesMadeBy(module, 'dynCheck')])) {
    /** @type {Shape[]} */
    const shapes = arms.map((/** @type {Type} */ arm) => lowerer.shapes.get(arm.shapeId)).filter(Boolean);
    const passesFor = (/** @type {Shape} */ one, /** @type {Shape} */ other) => other.fields.every(({ name, type }) => (
      lowerer.bareUndefinedArmedUnion(type) || one.fields.some((field) => field.name === name)
    ));
    if (shapes.some((one, index) => shapes.slice(0, index).some((earlier) => passesFor(one, earlier)))) shapes.map(keyOfShape).forEach(moveRecord);
  }
});

/** @type {(node: any) => boolean} */
const isPart = (node) => ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node) || ts.isNonNullExpression(node);

/** @type {(node: any) => any[]} `a.b` and `a`, for `a.b.c`. */
const ownersOf = (node) => (isPart(node) ? [node.expression, ...ownersOf(node.expression)] : []);

/** @type {(node: any) => any[]} The values for which `node` would show a difference from a copy. */
function exposedBy(node) {
  if (ts.isBinaryExpression(node) && /^[!=]==$/.test(node.operatorToken.getText())) {
    return [node.left, node.right].some((side) => /^(null|undefined)$/.test(side.getText())) ? [] : [node.left, node.right];
  }
  const isChange = ts.isDeleteExpression(node) || (ts.isCallExpression(node) && CHANGES_AN_ARRAY.test(node.expression.name?.text ?? ''));
  const target = isChange ? node.expression : targetOf(node);
  return target ? ownersOf(target) : [];
}

/** @type {(lowerer: any, name: any, lastUses: Map<unknown, any>) => boolean} Whether a package gets this variable under its own type, and so may change it before it is next used. */
function isLentToPackage(lowerer, name, lastUses) {
  const [{ checker }, call] = [lowerer, name.parent];
  if (!(ts.isCallExpression(call) || ts.isNewExpression(call)) || call.expression === name) return false;
  if (lastUses.get(checker.getSymbolAtLocation(name)).pos < call.end) return false;
  const signature = checker.getResolvedSignature(call);
  const declaration = signature && checker.signatureDeclaration(signature);
  return declaration && lowerer.isNpmFile(declaration.getSourceFile()) && checker.getContextualType(name) === lowerer.typeOf(name);
}

refinements.push((lowerer, module) => {
  const { checker } = lowerer;
  const copies = partsOf(lowerer, typesMadeBy(module, 'jsExit'));
  const arriving = new Set([...copies].filter(({ fields }) => fields).map(keyOfShape));
  /** @type {(node: any, isWanted: (key: string) => boolean) => void} */
  const moveRecordsOf = (node, isWanted) => {
    const type = lowerer.typeOf(node);
    for (const part of type.isUnionType() ? ts.constituentTypes(type) : [type]) {
      const key = lowerer.mapTypeOf(part)?.kind === 'record' && keyOf(lowerer, part);
      if (key && isWanted(key)) moveRecord(key);
    }
  };
  for (const file of lowerer.moduleOrder) {
    /** @type {any[]} */
    const names = [];
    walk(file, (node) => {
      if (ts.isIdentifier(node)) names.push(node);
      // scriptc aborts at a key that a compiled `Record<string, string>` lacks.
      const shape = isPart(node) && lowerer.shapes.get(lowerer.mapTypeOf(lowerer.typeOf(node.expression))?.shapeId);
      if (copies.has(shape) && shape.indexValue && shape.indexValue.kind !== 'dyn') moveRecordsOf(node.expression, () => true);
      for (const value of exposedBy(node)) {
        moveRecordsOf(value, (key) => arriving.has(key));
        if (ts.isIdentifier(value) && copiedArrays.has(checker.getSymbolAtLocation(value))) moved.add(checker.getSymbolAtLocation(value));
      }
    });
    const lastUses = new Map(names.map((name) => [checker.getSymbolAtLocation(name), name]));
    for (const name of names) if (isLentToPackage(lowerer, name, lastUses)) moveRecordsOf(name, () => true);
  }
});

/** The constants that hold a copy of a package's array. Arrays are too common to move by type, so these move alone. */
const copiedArrays = new Set();

replaceMethod('coerceInto', (lowerer, own, node, value, expected) => {
  const { parent } = node;
  const isConstant = parent && ts.isVariableDeclaration(parent) && parent.parent.flags & ts.NodeFlags.Const && ts.isIdentifier(parent.name);
  if (isConstant && value.type.kind === 'jsval' && expected.kind === 'array') copiedArrays.add(lowerer.checker.getSymbolAtLocation(parent.name));
  return own(node, value, expected);
});

replaceMethod('typeOf', (lowerer, own, node) => {
  const symbol = copiedArrays.size > 0 && ts.isIdentifier(node) && lowerer.checker.getSymbolAtLocation(node);
  return copiedArrays.has(symbol) && moved.has(symbol) ? lowerer.checker.anyType() : own(node);
});
