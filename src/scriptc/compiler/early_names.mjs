// A closure may name a constant before it has its value, as in `const server = app.listen(() => server.close())`.
// scriptc has that for its own values only.
import { ir, locOf, replaceMethod, ts } from './compiler.mjs';
import { operation } from './expressions.mjs';

replaceMethod('resolveKey', (lowerer, own, symbol, use) => {
  const found = own(symbol, use);
  const declaration = !found && use && !lowerer.globalsBySymbol.has(symbol) && lowerer.checker.valueDeclarationOf(symbol);
  if (!declaration || !ts.isVariableDeclaration(declaration) || !ts.isIdentifier(declaration.name) || !declaration.initializer) return found;
  const block = lowerer.activeStmtLists.find((/** @type {any} */ { stmts }) => stmts.includes(declaration.parent.parent));
  if (!block || block.ctx === lowerer.ctx || !lowerer.isIslandExpr(declaration.name)) return found;
  const [loc, name] = [locOf(declaration), declaration.name.text];
  const local = { id: `${name}.at${loc.start}`, name, type: ir.JSVAL, mutable: true, boxed: true };
  block.ctx.locals.push(local);
  block.frame.set(symbol, local);
  block.out.push({ kind: 'varDecl', localId: local.id, init: operation('undefLit', [], loc), loc });
  lowerer.tdzPredeclared.set(symbol, local);
  return own(symbol, use);
});
