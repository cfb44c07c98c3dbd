// scriptc has `node:http`, `node:stream` and others of its own, but they lack parts, and no package can take
// their objects. Where that would refuse a program, the module is moved: the program imports Node's.
import { builtinModules } from 'node:module';
import { ir, locOf, lowerFirst, replaceMethod, SUPPORTED_BUILTIN_MODULES, SUPPORTED_NODE_MODULES, ts } from './compiler.mjs';
import { builtinIn, operation } from './expressions.mjs';
import { keptInNode, moved } from './moves.mjs';

/** @import { Expression } from './compiler.mjs' */

/** These declare globals that compiled code needs, such as `Buffer` and `setTimeout`. */
const NEVER_MOVED = ['buffer', 'module', 'perf_hooks', 'process', 'test', 'timers', 'url', 'util'];

/** @type {(specifier: string) => string} */
const bare = (specifier) => specifier.replace(/^node:/, '');

/** @type {string[]} */
const COMPILED = [...SUPPORTED_BUILTIN_MODULES];
const LACKING = builtinModules.map(bare).filter((name) => !COMPILED.includes(name) && !['console', ...NEVER_MOVED].includes(name));

/** @type {(name: string | undefined) => boolean} */
const isInNode = (name) => name !== undefined && (moved.has(name) || LACKING.includes(name));

/** @type {(lowerer: any, symbol: any) => string | undefined} The built-in module that declares it. */
function moduleOf(lowerer, symbol) {
  let node = symbol && lowerer.checker.declarationsOf(symbol)[0];
  if (!node || !lowerer.isStdlibFile(node.getSourceFile())) return undefined;
  while (node && !(ts.isModuleDeclaration(node) && (ts.isStringLiteral(node.name) || node.name.text === 'global'))) node = node.parent;
  return node && ts.isStringLiteral(node.name) ? bare(node.name.text) : undefined;
}

/** @type {(lowerer: any, symbol: any) => boolean} Says whether the symbol is of a module that can move. */
export function moveModuleOf(lowerer, symbol) {
  const name = moduleOf(lowerer, symbol);
  return name !== undefined && !NEVER_MOVED.includes(name) && Boolean(moved.add(name));
}

// So that scriptc's first look at the imports lets them pass.
SUPPORTED_BUILTIN_MODULES.push(...LACKING);
SUPPORTED_NODE_MODULES.push(...LACKING.flatMap((name) => [name, `node:${name}`]));

lowerFirst('splitFiles', () => {
  SUPPORTED_BUILTIN_MODULES.splice(0, Infinity, ...COMPILED.filter((name) => !isInNode(name)));
});

keptInNode.push((lowerer, type) => isInNode(moduleOf(lowerer, type.getSymbol())));
replaceMethod('isStdlibSymbol', (lowerer, own, symbol) => own(symbol) && !isInNode(moduleOf(lowerer, symbol)));
replaceMethod('isStdlibMember', (lowerer, own, access) => own(access) && !isInNode(moduleOf(lowerer, lowerer.checker.getSymbolAtLocation(access.name))));

/** @type {(clause: any, module: Expression) => [any, Expression][]} Each name that it declares, and its value. */
function bindingsOf({ name, namedBindings: named }, module) {
  const elements = named?.elements?.filter((/** @type {any} */ element) => !element.isTypeOnly) ?? [];
  const part = (/** @type {any} */ { text }) => (text === 'default' ? module : operation('getProp', [module], module.loc, text));
  return [
    ...[name, named?.name].filter(Boolean).map((whole) => [whole, module]),
    ...elements.map((/** @type {any} */ element) => [element.name, part(element.propertyName ?? element.name)]),
  ];
}

/** @type {(lowerer: any, name: any) => any} The variable of the whole program that holds what `name` stands for. */
export function variableInNode(lowerer, name) {
  const own = lowerer.checker.getSymbolAtLocation(name);
  const symbol = own.flags & ts.SymbolFlags.Alias ? lowerer.checker.getAliasedSymbol(own) : own;
  if (!lowerer.globalsBySymbol.has(symbol)) {
    const variable = { id: `%g.moved.${lowerer.globalsList.length}`, name: name.text, type: ir.JSVAL, mutable: false };
    lowerer.globalsBySymbol.set(symbol, variable);
    lowerer.globalsList.push(variable);
  }
  return lowerer.globalsBySymbol.get(symbol);
}

replaceMethod('collectNpmImports', (lowerer, own, parts) => {
  own(parts);
  for (const { sf: file } of parts) {
    for (const statement of file.statements.filter(ts.isImportDeclaration)) {
      const { importClause: clause, moduleSpecifier: { text: specifier } } = statement;
      if (!clause || clause.phaseModifier === ts.SyntaxKind.TypeKeyword || !isInNode(bare(specifier))) continue;
      const loc = locOf(statement);
      const actions = bindingsOf(clause, builtinIn(specifier, loc)).map(([name, value]) => (
        { kind: 'assign', localId: variableInNode(lowerer, name).id, value, loc }
      ));
      lowerer.npmInitActions.set(file, (lowerer.npmInitActions.get(file) ?? new Map()).set(statement, actions));
    }
  }
});
