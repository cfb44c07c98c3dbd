// An async function that returns a package's promise waits for it. scriptc would take the promise for the result.
import { ir, locOf, replaceMethod, ts } from './compiler.mjs';
import { converted, helperCall, keeping, operation } from './expressions.mjs';

/** @import { Expression } from './compiler.mjs' */

const { JSVAL } = ir;

/** @type {(value: Expression) => Expression} */
const awaited = (value) => converted('awaitExpr', converted('jsBridgePromise', value, { kind: 'promise', inner: JSVAL }), JSVAL);

/** @type {(node: any) => boolean} */
const isResult = (node) => ts.isReturnStatement(node.parent) || (ts.isArrowFunction(node.parent) && node.parent.body === node);

replaceMethod('lowerExpr', (lowerer, own, node) => {
  const value = own(node);
  if (value.type.kind !== 'jsval' || !lowerer.ctx.isAsync || lowerer.ctx.generator || !isResult(node) || ts.isAwaitExpression(node)) return value;
  const loc = locOf(node);
  return keeping(lowerer, [value], (result) => {
    const cond = { ...operation('truthy', [helperCall('isThenable', [result], loc)], loc), type: ir.BOOL };
    // Node takes one job before it subscribes.
    const then = keeping(lowerer, [awaited(operation('undefLit', [], loc))], () => awaited(result));
    return { kind: 'ternary', cond, then, else_: result, type: JSVAL, loc };
  });
});
