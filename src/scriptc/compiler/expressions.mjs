// Builds expressions of scriptc's intermediate form.
import { ir } from './compiler.mjs';

/** @import { Expression, Type } from './compiler.mjs' */

/** @type {(kind: string, value: Expression, type: Type) => Expression} */
export const converted = (kind, value, type) => ({ kind, value, type, loc: value.loc });

/** @type {(op: string, args: Expression[], loc: object, name?: string) => Expression} One of the seam's operations. */
export const operation = (op, args, loc, name) => ({ kind: 'jsOp', op, name, args, type: ir.JSVAL, loc });

/** @type {(name: string, loc: object) => Expression} One of Node's globals. */
export const globalIn = (name, loc) => operation('globalGet', [], loc, name);

/** @type {(value: string, loc: object) => Expression} */
export const stringLiteral = (value, loc) => ({ kind: 'strLit', value, type: ir.STRING, loc });

/** @type {(value: string, loc: object) => Expression} A string in Node. */
export const text = (value, loc) => converted('jsMarshal', stringLiteral(value, loc), ir.JSVAL);

/** @type {(variable: { id: string, type: Type }, loc: object) => Expression} */
export const valueOf = ({ id, type }, loc) => ({ kind: 'varRef', localId: id, type, loc });

/** @type {(name: string, args: Expression[], loc: object) => Expression} Calls a function of `src/compile/in_binary/compiled_code.cjs`. */
export const helperCall = (name, args, loc) => operation('callMethod', [globalIn('%helpers', loc), ...args], loc, name);

/** @type {(name: string, loc: object) => Expression} One of Node's built-in modules. */
export const builtinIn = (name, loc) => operation('callMethod', [globalIn('process', loc), text(name, loc)], loc, 'getBuiltinModule');

/** @type {(lowerer: any, values: Expression[], use: (...kept: Expression[]) => Expression) => Expression} Works each out once, in order. */
export function keeping(lowerer, values, use) {
  const locals = values.map(({ type }) => lowerer.declareHiddenLocal('%kept', type));
  const stmts = values.map((init, index) => ({ kind: 'varDecl', localId: locals[index].id, init, loc: init.loc }));
  const result = use(...locals.map((local, index) => valueOf(local, values[index].loc)));
  return { kind: 'seqExpr', stmts, result, type: result.type, loc: result.loc };
}

/** @type {(lowerer: any, node: any, value: Expression) => Expression} As elsewhere, only a primitive leaves Node. */
export function asDeclared(lowerer, node, value) {
  const type = lowerer.mapTypeOf(lowerer.typeOf(node));
  return value.type.kind === 'jsval' && ['f64', 'string', 'bool'].includes(type?.kind) ? converted('jsExit', value, type) : value;
}
