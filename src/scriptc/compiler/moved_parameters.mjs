// A moved parameter of a callback takes the package's value as it is, whatever its declared type.
import { ir, lowerFirst, ts } from './compiler.mjs';
import { isLink } from './left_to_node.mjs';
import { cures, moved } from './moves.mjs';

/** @type {(lowerer: any, callback: any) => void} All but numbers, strings and booleans. */
export function moveParameters(lowerer, { parameters }) {
  for (const parameter of parameters) {
    if (!['bool', 'f64', 'jsval', 'string'].includes(lowerer.mapTypeOf(lowerer.typeOf(parameter.name))?.kind)) moved.add(parameter);
  }
}

/** @type {(lowerer: any, node: any) => boolean} Whether it starts from a package's value. */
export const startsInNode = (lowerer, node) => lowerer.isIslandExpr(node) || (isLink(node) && startsInNode(lowerer, node.expression));

// A callback may be refused for what it does with the copy of an argument.
cures.push((lowerer, node) => {
  for (let around = node; around.parent; around = around.parent) {
    const isCallback = around.parameters && ts.isCallExpression(around.parent) && startsInNode(lowerer, around.parent.expression);
    if (isCallback) moveParameters(lowerer, around);
  }
});

lowerFirst('paramShape', (_, parameter) => {
  if (!moved.has(parameter)) return undefined;
  const mode = parameter.dotDotDotToken ? 'islandRest' : parameter.initializer || parameter.questionToken ? 'omittable' : 'required';
  return { type: ir.JSVAL, mode, ...parameter.initializer && { bodyType: ir.JSVAL } };
});
