// Functions that JavaScript calls as methods. A compiled closure has no `this`, so it takes that as its first argument.
import { ir, locOf, newFnCtx, replaceMethod, ts, walk } from './compiler.mjs';
import { converted, helperCall, text } from './expressions.mjs';
import { moved } from './moves.mjs';

/** @import { Expression } from './compiler.mjs' */

const { JSVAL } = ir;

/** The parameter lists that are about to get `this` in front. @type {WeakSet<object>} */
const takesThis = new WeakSet();

replaceMethod('declareParams', (lowerer, own, parameters, shapes) => {
  if (!takesThis.delete(parameters)) return own(parameters, shapes);
  // Until a constructor has called `super`, this variable holds that function.
  const { id, name, type } = Object.assign(lowerer.declareThis(JSVAL), { mutable: true });
  const { params, prologue } = own(parameters, shapes);
  return { params: [{ localId: id, name, type }, ...params], prologue };
});

// JavaScript passes `undefined` for what is left out.
replaceMethod('requireExactArityValue', (_, own, node, ...rest) => (takesThis.has(node.parameters) ? undefined : own(node, ...rest)));

replaceMethod('declaredReturnType', (_, own, node, ...rest) => (ts.isConstructorDeclaration(node) ? ir.VOID : own(node, ...rest)));

/** @type {(lowerer: any, node: any) => Expression} A function in Node that takes `this`, and then the arguments. */
export function takingThis(lowerer, node) {
  const parameters = [...node.parameters];
  takesThis.add(parameters);
  // What is never read is not checked against its type, which may be a lie: a stream of objects has no encoding.
  const unused = new Map(parameters.map((parameter) => [parameter.name.text, parameter]));
  walk(node, (name) => unused.get(name.text)?.name !== name && unused.delete(name.text));
  for (const parameter of parameters) if (parameter.dotDotDotToken || unused.has(parameter.name.text)) moved.add(parameter);
  const closure = lowerer.lowerLambda(Object.create(node, { typeParameters: {}, parameters: { value: parameters } }));
  return lowerer.jsvalIn({ ...closure, type: { ...closure.type, params: [JSVAL, ...closure.type.params] } }, node);
}

/** @type {(lowerer: any, node: any) => Expression} An ordinary method in Node. */
export function passingThis(lowerer, node) {
  const loc = locOf(node);
  return helperCall('passingThis', [takingThis(lowerer, node), text(node.name?.text ?? '', loc)], loc);
}

/** @type {(lowerer: any, node: any) => Expression} A function in Node that takes `this`, and gives the value of `node`. */
export function initializerOf(lowerer, node) {
  const [loc, type, fnName] = [locOf(node), ir.funcOf([JSVAL], JSVAL), `%fn${lowerer.lambdaCounter++}`];
  const context = newFnCtx(true, null, type, JSVAL);
  lowerer.fnStack.push(context);
  try {
    const { id, name } = lowerer.declareThis(JSVAL);
    const body = [{ kind: 'return', value: lowerer.lowerExprExpecting(node, JSVAL), loc }];
    const { locals, captures } = context;
    lowerer.liftedFns.push({ name: fnName, params: [{ localId: id, name, type: JSVAL }], returnType: JSVAL, locals, captures, body, loc });
  } finally {
    lowerer.fnStack.pop();
  }
  return converted('jsMarshal', { kind: 'closure', fnName, captures: context.captureSources, type, loc }, JSVAL);
}

/** @type {(node: any) => boolean} */
const usesThis = (node) => node.kind === ts.SyntaxKind.ThisKeyword
  || (!ts.isFunctionExpression(node) && !ts.isMethodDeclaration(node) && Boolean(ts.forEachChild(node, usesThis)));

// scriptc would note the refusal of each statement, and go on.
replaceMethod('lowerExpr', (lowerer, own, node) => (
  ts.isFunctionExpression(node) && /\.[cm]?ts$/.test(locOf(node).file) && usesThis(node.body) ? passingThis(lowerer, node) : own(node)
));
