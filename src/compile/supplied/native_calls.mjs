// The way from the modules in this folder to the adapter's C. They declare its functions by their C names:
//
//   declare function adapter_child_ref(child: ChildProcess): void;
//
// scriptc then calls each as it calls its own runtime, with values of any type. Any of them may throw.
/** @import { Expression, Place, Type } from "../scriptc/compiler.mjs" */
import { ir, load, locOf, ts } from "../scriptc/compiler.mjs";
import { isOurs } from "../scriptc/sources.mjs";

const { LIB_FN_SIGS } = await load("ir/validate.js");
const { LIB_FN_SYMS } = await load("backend/llvm/lib-shared.js");

/** The C name behind each name that we have added to scriptc's tables. @type {Map<string, string>} */
const symbols = new Map();

/** @type {(symbol: string, args: Expression[], type: Type, loc: Place) => Expression} */
export function callOfAdapter(symbol, args, type, loc) {
  // The back end has no case of its own for this prefix, and a name may have only one type of result.
  const fn = `util.${symbol}.${ir.typeKey(type)}`;
  symbols.set(fn, symbol);
  LIB_FN_SIGS[fn] = { argTypes: args.map(() => null), result: type };
  LIB_FN_SYMS[fn] = symbol;
  ir.MAY_THROW_LIB_FNS.add(fn);
  return { kind: "libCall", fn, args, type, loc };
}

/** @param {any} call */
export const isNativeCall = (call) => ts.isIdentifier(call.expression) && /^(adapter|procstate)_/.test(call.expression.text) && isOurs(call.getSourceFile().fileName);

/** @type {(lowerer: any, call: any) => Expression | undefined} With no answer, scriptc compiles the call. */
export function nativeCall(lowerer, call) {
  if (!isNativeCall(call)) return undefined;
  // One with a type parameter has no type as a value. It gets its arguments as they are, and returns nothing.
  const { params = [], ret = ir.VOID } = lowerer.mapTypeOf(lowerer.typeOf(call.expression)) ?? {};
  /** @type {(argument: any, index: number) => Expression} */
  const lowered = (argument, index) => (params[index] ? lowerer.lowerExprExpecting(argument, params[index]) : lowerer.lowerExpr(argument));
  return callOfAdapter(call.expression.text, call.arguments.map(lowered), ret, locOf(call));
}

/** The same call in scriptc's C back end, which has no table of names.
 * @type {(emitter: any, expression: Expression) => object | undefined} */
export function nativeCallInC(emitter, { kind, fn, args, type }) {
  const symbol = kind === "libCall" && symbols.get(fn);
  if (!symbol) return undefined;
  const inC = (/** @type {Type} */ each) => ({ void: "void", f64: "double", bool: "bool" })[each.kind] ?? "void *";
  const values = args.map((/** @type {Expression} */ argument) => emitter.emitExpr(argument));
  emitter.line(`{} extern ${inC(type)} ${symbol}(${values.map((/** @type {Expression} */ value) => inC(value.type)).join(", ") || "void"});`);
  const call = `${symbol}(${values.map((/** @type {{ name: string }} */ { name }) => name).join(", ")})`;
  const result = type.kind === "void" ? (emitter.line(`${call};`), { name: "", type }) : emitter.newTemp(type, call);
  emitter.emitPendingCheck();
  return result;
}
