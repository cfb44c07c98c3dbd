// The modules in this folder are loaded into scriptc's process, where they replace methods of its
// compiler. This one finds the compiler's classes.
import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** @typedef {{ kind: string, [field: string]: any }} Type A type of scriptc's intermediate form. */
/** @typedef {{ kind: string, type: Type, loc: object, [field: string]: any }} Expression */

enableCompileCache();

/** @param {string} file */
const load = (file) => import(pathToFileURL(join(process.env.PROCSTATE_COMPILER ?? '', 'dist', file)).href);

// Its modules import each other in circles, so they must start from their usual end.
await load('index.js');

export const { NpmGraphBuilder } = await load('frontend/npm.js');
export const { Lowerer, PoisonError } = await load('frontend/lowering/lowerer.js');
export const { locOf } = await load('frontend/program.js');
export const { tryLowerExpression } = await load('frontend/lowering/expressions/try-lower-expression.js');
export const ts = await load('frontend/ts7/adapter.js');
export const ir = await load('ir/ir.js');

/**
 * Replaces a method of the class that turns TypeScript into the intermediate form.
 * @param {string} name
 * @param {(lowerer: any, ...args: any[]) => Expression | Type | true | undefined} lower With no answer, scriptc's own method runs.
 */
export function lowerFirst(name, lower) {
  const own = Lowerer.prototype[name];
  Lowerer.prototype[name] = function lowerOrPassOn(/** @type {unknown[]} */ ...args) {
    return lower(this, ...args) ?? own.apply(this, args);
  };
}

/**
 * Adds to such a method a way that is tried where scriptc refuses the expression.
 * @param {string} name
 * @param {(lowerer: any, node: any, ...rest: any[]) => Expression | undefined} lower With no answer, the refusal stands.
 */
export function lowerIfRefused(name, lower) {
  const own = Lowerer.prototype[name];
  /** Whether `lower` had an answer. Without this, each link of `a.b.c` would double the work. @type {WeakMap<object, boolean>} */
  const answered = new WeakMap();
  Lowerer.prototype[name] = function lowerOrTryAgain(/** @type {any} */ node, /** @type {unknown[]} */ ...rest) {
    const known = answered.get(node) && lower(this, node, ...rest);
    if (known) return known;
    const complaints = this.diagSink ?? this.diags;
    const earlier = complaints.length;
    try {
      return own.call(this, node, ...rest);
    } catch (error) {
      if (!(error instanceof PoisonError) || answered.has(node)) throw error;
      const refusal = complaints.splice(earlier);
      const answer = unlessRefused(() => lower(this, node, ...rest));
      answered.set(node, Boolean(answer));
      if (!answer) {
        complaints.splice(earlier, Infinity, ...refusal);
        throw error;
      }
      return answer;
    }
  };
}

/** @param {() => Expression | undefined} lower */
function unlessRefused(lower) {
  try {
    return lower();
  } catch (error) {
    if (error instanceof PoisonError) return undefined;
    throw error;
  }
}

/** @type {(kind: string, value: Expression, type: Type) => Expression} */
export const converted = (kind, value, type) => ({ kind, value, type, loc: value.loc });

/** @type {(op: string, args: Expression[], loc: object, name?: string) => Expression} One of the seam's operations. */
export const operation = (op, args, loc, name) => ({ kind: 'jsOp', op, name, args, type: ir.JSVAL, loc });
