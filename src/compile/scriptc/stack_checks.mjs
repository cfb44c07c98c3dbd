// Makes endless recursion a RangeError that the program can catch.
//
// Compiled code looks for an exception only after calls that the compiler knows can throw. So each
// function that can recurse gets `if (the stack is full) throw` before scriptc's back end sees it.
/** @import { IrFunction, IrModule } from "./compiler.mjs" */
import { partsOf } from "./intermediate.mjs";

const CHECK = "adapter_stack_is_full";

/** In the call graph, this stands between a call of a value and every function that can be one. */
const ANY_FUNCTION = "";
const INDIRECT_CALLS = new Set(["callValue", "dynCall", "dynInvoke", "newValue", "virtualCall"]);

/** The check and scriptc's test for an exception, for LLVM to inline. As calls they halve the speed of recursion. */
const INLINE = {
  [CHECK]: (/** @type {string} */ type) => `
    %pointer = call ptr @llvm.stacksave.p0()
    %here = ptrtoint ptr %pointer to i64
    %fiber_limit = load i64, ptr @adapter_fiber_limit
    %main_limit = load i64, ptr @adapter_main_limit
    %past = sub i64 %main_limit, %here
    %fiber_full = icmp ult i64 %here, %fiber_limit
    %main_full = icmp ult i64 %past, 1048576
    %full = or i1 %fiber_full, %main_full
    %result = select i1 %full, ${type} 1, ${type} 0
    ret ${type} %result`,
  scr_exc_pending: () => `
    %cell = load ptr, ptr @adapter_exception_cell
    %kind = load i32, ptr %cell
    %pending = icmp ne i32 %kind, 0
    ret i1 %pending`,
};
const DECLARATIONS = `
declare ptr @llvm.stacksave.p0()
@adapter_fiber_limit = external hidden global i64
@adapter_main_limit = external hidden global i64
@adapter_exception_cell = external hidden global ptr
`;

/**
 * @param {IrModule} module
 * @returns {Map<string, Set<string>>} What each function may call.
 */
function callGraph(module) {
  const members = /** @type {{ name: string, methods?: string[] }[]} */ (module.classes ?? []).flatMap(({ name, methods = [] }) => ["constructor", ...methods].map((member) => `%${name}.${member}`));
  const values = new Set(members);
  const graph = new Map([[ANY_FUNCTION, values]]);
  for (const { name, body } of module.functions) {
    const callees = new Set();
    for (const part of partsOf(body)) {
      if (part.kind === "call") callees.add(part.callee);
      if (part.kind === "new") callees.add(`%${part.className}.constructor`);
      if (INDIRECT_CALLS.has(part.kind) || (part.kind === "libCall" && part.fn.startsWith("emitter.emit"))) callees.add(ANY_FUNCTION);
      // The runtime calls some closures at once, such as a promise's executor.
      if (part.kind === "closure") [callees, values].forEach((set) => set.add(part.fnName));
    }
    graph.set(name, callees);
  }
  return graph;
}

/**
 * @param {Map<string, Set<string>>} graph
 * @returns {Set<string>} The functions from which calls can nest without end.
 */
function unbounded(graph) {
  const left = new Set(graph.keys());
  for (let before = 0; before !== left.size;) {
    before = left.size;
    for (const [name, callees] of graph) if (callees.isDisjointFrom(left)) left.delete(name);
  }
  return left;
}

/** @param {IrFunction} original */
function withCheck(original) {
  const { loc } = original;
  const message = { kind: "strLit", value: "Maximum call stack size exceeded", type: { kind: "string" }, loc };
  const error = { kind: "libCall", fn: "error.new", args: [message], type: { kind: "object", className: "%RangeError" }, loc };
  const cond = { kind: "ffiCall", import: CHECK, args: [], type: { kind: "bool" }, loc };
  return { ...original, body: [{ kind: "if", cond, then: [{ kind: "throw", value: error, loc }], else_: null, loc }, ...original.body] };
}

/** @param {string} llvm */
export function inlineChecks(llvm) {
  const define = (/** @type {string} */ text, /** @type {[string, (type: string) => string]} */ [name, body]) => text.replace(
    new RegExp(`^declare (.*?(\\w+)) @${name}\\(\\)$`, "m"),
    (_, result, type) => `define internal ${result} @${name}() alwaysinline {${body(type)}\n}`,
  );
  // A tail call would become a loop that never overflows.
  const withFrames = llvm.replace(/^attributes #0 = \{/m, '$& "disable-tail-calls"="true"');
  return Object.entries(INLINE).reduce(define, withFrames) + DECLARATIONS;
}

/** @param {IrModule} module */
export const recursiveIn = (module) => unbounded(callGraph(module));

/** @type {(module: IrModule, recursive: Set<string>) => IrModule} */
export function withStackChecks(module, recursive) {
  const functions = module.functions.map((each) => (recursive.has(each.name) ? withCheck(each) : each));
  return { ...module, functions, ffiImports: [...module.ffiImports ?? [], { name: CHECK, symbol: CHECK, params: [], returns: "bool" }] };
}
