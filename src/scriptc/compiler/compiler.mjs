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
export const { Lowerer, newFnCtx, PoisonError } = await load('frontend/lowering/lowerer.js');
export const { locOf } = await load('frontend/program.js');
export const { tryLowerExpression } = await load('frontend/lowering/expressions/try-lower-expression.js');
export const ts = await load('frontend/ts7/adapter.js');
export const { SUPPORTED_BUILTIN_MODULES, SUPPORTED_NODE_MODULES } = await load('frontend/builtin-modules.js');
export const { validateModule } = await load('ir/validate.js');
export const ir = await load('ir/ir.js');

/**
 * Replaces a method of the class that turns TypeScript into the intermediate form.
 * @param {string} name
 * @param {(lowerer: any, own: (...args: any[]) => any, ...args: any[]) => unknown} replacement
 */
export function replaceMethod(name, replacement) {
  const own = Lowerer.prototype[name];
  Lowerer.prototype[name] = function replaced(/** @type {unknown[]} */ ...args) {
    return replacement(this, own.bind(this), ...args);
  };
}

/**
 * @param {string} name
 * @param {(lowerer: any, ...args: any[]) => unknown} lower With no answer, scriptc's own method runs.
 */
export function lowerFirst(name, lower) {
  replaceMethod(name, (lowerer, own, ...args) => lower(lowerer, ...args) ?? own(...args));
}

/** What stood in the way of `lowerIfRefused`. The user sees only scriptc's first refusal. @type {any[]} */
export const furtherRefusals = [];

/**
 * Adds to such a method a way that is tried where scriptc refuses the expression.
 * @param {string} name
 * @param {(lowerer: any, node: any, ...rest: any[]) => Expression | undefined} lower With no answer, the refusal stands.
 */
export function lowerIfRefused(name, lower) {
  /** Whether `lower` had an answer. Without this, each link of `a.b.c` would double the work. @type {Map<object, boolean>} */
  const answered = new Map();
  lowerFirst('splitFiles', () => answered.clear());
  replaceMethod(name, (lowerer, own, node, ...rest) => {
    const known = answered.get(node) && lower(lowerer, node, ...rest);
    if (known) return known;
    const complaints = lowerer.diagSink ?? lowerer.diags;
    const earlier = complaints.length;
    try {
      return own(node, ...rest);
    } catch (error) {
      if (!(error instanceof PoisonError) || answered.has(node)) throw error;
      const refusal = complaints.splice(earlier);
      const answer = unlessRefused(() => lower(lowerer, node, ...rest));
      answered.set(node, Boolean(answer));
      if (!answer) {
        furtherRefusals.push(...complaints.splice(earlier, Infinity, ...refusal));
        throw error;
      }
      return answer;
    }
  });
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

/** @type {(node: any) => boolean} */
const isFunction = (node) => Boolean(node?.parameters && node.body);

/** @type {(lowerer: any, node: any) => any} The function of the program's that `node` is, or names. */
export function functionAt(lowerer, node) {
  if (isFunction(node)) return node;
  const [signature] = lowerer.checker.getCallSignatures(lowerer.typeOf(node));
  const declaration = signature && lowerer.checker.signatureDeclaration(signature);
  return isFunction(declaration) ? declaration : undefined;
}

/** @type {(node: any, visit: (node: any) => void) => void} Visits every node under `node`, outermost first. */
export function walk(node, visit) {
  visit(node);
  ts.forEachChild(node, (/** @type {any} */ child) => walk(child, visit));
}

/** @type {(node: any, kind: number) => boolean} */
export const hasModifier = (node, kind) => Boolean(node?.modifiers?.some((/** @type {any} */ modifier) => modifier.kind === kind));

/** @type {(lowerer: any, type: any) => boolean} Whether scriptc has a number in place of such an object, as for a timer. */
export const isHandle = (lowerer, type) => Boolean(type.flags & ts.TypeFlags.Object) && lowerer.mapTypeOf(type)?.kind === 'f64';
