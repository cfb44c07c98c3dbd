// Marks the expressions that scriptc compiled by their declared types, although their values are a package's.
// `left_to_node.mjs` and `operators.mjs` give a marked one to Node.
import { replaceMethod, ts, walk } from './compiler.mjs';
import { asDeclared } from './expressions.mjs';
import { cures, moved } from './moves.mjs';

// These come from checks of the finished expression, when it is too late to try another way.
cures.push((_, node, message) => {
  if (!/passing 'any'-typed values|jsval/.test(message)) return;
  let link = /passing 'any'|arg \d/.test(message) ? node.parent : node;
  if (link.parent?.arguments && link.parent.expression === link) link = link.parent;
  moved.add(link);
  if (message.includes(' receiver: ') && link.parent?.expression === link) moved.add(link.parent);
});

// A package's value may stand where scriptc needs a compiled string, number or list: the variable of a loop over a
// package's list, say, or what is spread into a compiled array.
cures.push((_, node) => walk(node, (inner) => {
  if ((ts.isIdentifier(inner) && inner.parent.name !== inner) || ts.isSpreadElement(inner)) moved.add(inner);
}));

replaceMethod('lowerExpr', (lowerer, own, node) => {
  const value = own(node);
  const list = value.type.kind === 'jsval' && ts.isSpreadElement(node.parent) && moved.has(node.parent) && lowerer.mapTypeOf(lowerer.typeOf(node));
  if (list?.kind === 'array') return lowerer.coerceToExpected(value, list);
  return ts.isIdentifier(node) && moved.has(node) ? asDeclared(lowerer, node, value) : value;
});
