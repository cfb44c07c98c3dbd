// A moved class is made in Node when its declaration is reached, by `src/compile/in_binary/compiled_classes.cjs`. Each of its
// members is a compiled closure.
import { hasModifier, ir, locOf, lowerFirst, replaceMethod, ts, walk } from './compiler.mjs';
import { asDeclared, helperCall, operation, text, valueOf } from './expressions.mjs';
import { callOf, inNode } from './left_to_node.mjs';
import { moveModuleOf, variableInNode } from './moved_modules.mjs';
import { cures, keptInNode, moved, refinements } from './moves.mjs';
import { initializerOf, takingThis } from './receivers.mjs';

/** @import { Expression } from './compiler.mjs' */

const { JSVAL } = ir;
const { SyntaxKind } = ts;

/** @type {(lowerer: any, node: any) => any} */
const symbolOf = (lowerer, node) => node.name && lowerer.checker.getTypeAtLocation(node.name).getSymbol();

/** @type {(lowerer: any, node: any) => boolean} */
const isMovedClass = (lowerer, node) => ts.isClassDeclaration(node) && moved.has(symbolOf(lowerer, node));

/** @type {(node: any) => any} The expression after `extends`. */
const baseOf = (node) => node.heritageClauses?.find((/** @type {any} */ { token }) => token === SyntaxKind.ExtendsKeyword)?.types[0].expression;

/** @type {(lowerer: any, node: any) => any} */
const baseSymbolOf = (lowerer, node) => baseOf(node) && lowerer.typeOf(baseOf(node)).getSymbol();

/** @type {(lowerer: any) => any[]} */
const classesOf = (lowerer) => lowerer.moduleOrder.flatMap((/** @type {any} */ file) => file.statements.filter(ts.isClassDeclaration));

/** @type {(lowerer: any, symbol: any) => boolean} Moves its base classes too. Says whether it is a class of the program's. */
export function moveClass(lowerer, symbol) {
  const declaration = symbol && lowerer.checker.declarationsOf(symbol).find(ts.isClassDeclaration);
  if (!declaration || declaration.getSourceFile().isDeclarationFile) return false;
  moved.add(symbol);
  const base = baseSymbolOf(lowerer, declaration);
  if (!moveClass(lowerer, base)) moveModuleOf(lowerer, base);
  return true;
}

/** @type {(lowerer: any, node: any) => void} */
function moveIfBaseIsInNode(lowerer, node) {
  if (baseOf(node) && lowerer.isIslandExpr(baseOf(node))) moveClass(lowerer, symbolOf(lowerer, node));
}

cures.push((lowerer, node, message) => {
  if (message.includes("'instanceof ") && ts.isBinaryExpression(node)) moveClass(lowerer, lowerer.typeOf(node.right).getSymbol());
  for (const declaration of classesOf(lowerer)) moveIfBaseIsInNode(lowerer, declaration);
  for (let around = node; around; around = around.parent) {
    if (!ts.isClassDeclaration(around)) continue;
    if (message.includes("'new.target'")) moveClass(lowerer, symbolOf(lowerer, around));
    else moveIfBaseIsInNode(lowerer, around);
  }
});

// A package would get a compiled error without its own fields, such as the `status` that express answers with.
refinements.push((lowerer) => {
  for (const { decl, def } of lowerer.classes.values()) {
    const hasFields = decl?.members.some((/** @type {any} */ member) => ts.isPropertyDeclaration(member) && member.name.text !== 'name');
    if (hasFields && lowerer.errorHierarchyClassOf(def.name)) moveClass(lowerer, symbolOf(lowerer, decl));
  }
});

/** @type {(lowerer: any, node: any) => boolean} Whether it is a function that uses `this`, or was taken from it. */
function keepsThis(lowerer, node) {
  let found = false;
  walk(node, ({ kind }) => { found ||= kind === SyntaxKind.ThisKeyword; });
  return found && lowerer.checker.getCallSignatures(lowerer.typeOf(node)).length > 0;
}

// An instance that keeps a socket and listens to it is in a cycle, which could not be freed through a compiled object.
refinements.push((lowerer) => {
  for (const { decl } of lowerer.classes.values()) {
    const fieldTypes = decl?.members.filter(ts.isPropertyDeclaration).flatMap((/** @type {any} */ { name }) => {
      const type = lowerer.typeOf(name);
      return type.isUnionType() ? ts.constituentTypes(type) : [type];
    });
    if (!fieldTypes) continue;
    walk(decl, (call) => {
      const receiver = ts.isCallExpression(call) && ts.isPropertyAccessExpression(call.expression) && call.expression.expression;
      if (!receiver || !fieldTypes.includes(lowerer.typeOf(receiver)) || !lowerer.isIslandExpr(receiver)) return;
      if (call.arguments.some((/** @type {any} */ each) => keepsThis(lowerer, each))) moveClass(lowerer, symbolOf(lowerer, decl));
    });
  }
});

// One class serves all its type arguments.
keptInNode.push((lowerer, type) => {
  const declaration = type.flags & ts.TypeFlags.TypeParameter && type.getSymbol() && lowerer.checker.declarationsOf(type.getSymbol())[0];
  return declaration && [declaration, declaration.parent, declaration.parent.parent].some((node) => node && isMovedClass(lowerer, node));
});

replaceMethod('splitFiles', (lowerer, own) => own().map((/** @type {any} */ part) => {
  const movedOnes = part.classDecls.filter((/** @type {any} */ node) => isMovedClass(lowerer, node));
  for (const { name } of movedOnes) variableInNode(lowerer, name);
  const classDecls = part.classDecls.filter((/** @type {any} */ node) => !movedOnes.includes(node));
  return { ...part, classDecls, topStmts: [...part.topStmts, ...movedOnes].sort((a, b) => a.pos - b.pos) };
}));

const MEMBER_KINDS = new Map([
  [SyntaxKind.Constructor, 'constructor'],
  [SyntaxKind.PropertyDeclaration, 'field'],
  [SyntaxKind.MethodDeclaration, 'value'],
  [SyntaxKind.GetAccessor, 'get'],
  [SyntaxKind.SetAccessor, 'set'],
]);

/** @type {(lowerer: any, member: any) => Expression[]} None for what only has a type, as an overload has. */
function describeMember(lowerer, member) {
  const [kind, loc, { name }] = [MEMBER_KINDS.get(member.kind), locOf(member), member];
  if (ts.isClassStaticBlockDeclaration(member)) lowerer.unsupported('SC1090', member, 'static blocks in a class that a package uses');
  const isErased = hasModifier(member, SyntaxKind.DeclareKeyword) || hasModifier(member, SyntaxKind.AbstractKeyword);
  if (!kind || isErased || (kind !== 'field' && !member.body)) return [];
  const property = member.parameters?.find((/** @type {any} */ { modifiers }) => modifiers?.length > 0);
  if (property) lowerer.unsupported('SC1090', property, 'parameter properties in a class that a package uses');
  const key = name && ts.isComputedPropertyName(name) ? inNode(lowerer, name.expression) : text(name?.text ?? '', loc);
  const code = kind === 'field' ? member.initializer && initializerOf(lowerer, member.initializer) : takingThis(lowerer, member);
  const place = text(hasModifier(member, SyntaxKind.StaticKeyword) ? 'static' : 'instance', loc);
  return [operation('arrLit', [text(kind, loc), place, key, code ?? operation('undefLit', [], loc)], loc)];
}

lowerFirst('lowerStmt', (lowerer, node) => {
  if (!isMovedClass(lowerer, node)) return undefined;
  const [loc, base, isNested] = [locOf(node), baseOf(node), !ts.isSourceFile(node.parent)];
  const variable = isNested ? lowerer.declareLocal(node.name, node.name.text, JSVAL, true) : variableInNode(lowerer, node.name);
  const bases = base ? [inNode(lowerer, base)] : [];
  const members = operation('arrLit', node.members.flatMap((/** @type {any} */ member) => describeMember(lowerer, member)), loc);
  const value = helperCall('defineClass', [text(node.name.text, loc), members, ...bases], loc);
  return [
    ...isNested ? [{ kind: 'varDecl', localId: variable.id, init: operation('undefLit', [], loc), loc }] : [],
    { kind: 'assign', localId: variable.id, value, loc },
    // These may name the class.
    { kind: 'exprStmt', expr: helperCall('initializeStatics', [valueOf(variable, loc)], loc), loc },
  ];
});

/** @type {(lowerer: any, node: any) => any} The member of a moved class that `node` is in, if it is `super`. */
function memberAroundSuper(lowerer, node) {
  if (node?.kind !== SyntaxKind.SuperKeyword) return undefined;
  while (!ts.isClassDeclaration(node.parent) && !ts.isClassExpression(node.parent) && node.parent.parent) node = node.parent;
  return isMovedClass(lowerer, node.parent) ? node : undefined;
}

/** @type {(lowerer: any, member: any, access: any) => Expression} `super.name`, with a method bound to `this`. */
function inherited(lowerer, member, access) {
  const [loc, owner] = [locOf(access), lowerer.lowerExpr(member.parent.name)];
  const home = hasModifier(member, SyntaxKind.StaticKeyword) ? owner : operation('getProp', [owner], loc, 'prototype');
  return helperCall('inherited', [home, text(access.name.text, loc), valueOf(lowerer.resolveThis(), loc)], loc);
}

lowerFirst('lowerExpr', (lowerer, node) => {
  const access = ts.isCallExpression(node) ? node.expression : node;
  const member = ts.isPropertyAccessExpression(access) && memberAroundSuper(lowerer, access.expression);
  if (!member) return undefined;
  const value = inherited(lowerer, member, access);
  return asDeclared(lowerer, node, node === access ? value : callOf(lowerer, value, node));
});

lowerFirst('lowerExpr', (lowerer, node) => {
  const isNewTarget = node.kind === SyntaxKind.MetaProperty && node.keywordToken === SyntaxKind.NewKeyword;
  const self = isNewTarget && lowerer.resolveThis();
  return self && self.type.kind === 'jsval' ? operation('getProp', [valueOf(self, locOf(node))], locOf(node), 'constructor') : undefined;
});

lowerFirst('lowerStmt', (lowerer, statement) => {
  const call = ts.isExpressionStatement(statement) && statement.expression;
  if (!call || !ts.isCallExpression(call) || !memberAroundSuper(lowerer, call.expression)) return undefined;
  const [loc, self] = [locOf(call), lowerer.resolveThis()];
  return { kind: 'assign', localId: self.id, value: callOf(lowerer, valueOf(self, loc), call), loc };
});
