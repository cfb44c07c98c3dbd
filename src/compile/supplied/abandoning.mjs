// Calls of the adapter that no source can stand for, put into scriptc's intermediate form.
/** @import { Expression, IrModule } from "../scriptc/compiler.mjs" */
import { ir } from "../scriptc/compiler.mjs";
import { partsOf } from "../scriptc/intermediate.mjs";
import { callOfAdapter } from "./native_calls.mjs";

/** The adapter frees a call that can never go on by throwing in it. Node would run none of its handlers.
 * @param {any} statement */
function skipHandlersIfAbandoned(statement) {
  const { loc } = statement;
  const check = { kind: "exprStmt", expr: callOfAdapter("adapter_throw_if_abandoned", [], ir.VOID, loc), loc };
  for (const body of ["catchBody", "finallyBody"]) statement[body] &&= [check, ...statement[body]];
}

/** scriptc's promises of file operations have settled when they are made. @param {Expression} call */
function settleLater(call) {
  const later = callOfAdapter("adapter_settle_later", [{ ...call }], call.type, call.loc);
  for (const key of Object.keys(call)) delete call[key];
  Object.assign(call, later);
}

/** The adapter's checks of each argument, for calls after which compiled code looks for no exception. @type {[RegExp, string[]][]} */
const CHECKS = [
  [/^net\.listen/, ["adapter_checked_server", "adapter_checked_own_port"]],
  [/^net\.connect(Cb)?$/, ["adapter_checked_peer_port"]],
  [/^cp\.spawn(Opts)?$/, ["adapter_checked_file", "adapter_checked_arguments"]],
];

/** @param {Expression} call */
function checkArguments({ fn, args, loc }) {
  CHECKS.find(([name]) => name.test(fn))?.[1].forEach((check, index) => {
    args[index] = callOfAdapter(check, [args[index]], args[index].type, loc);
  });
}

/** A text that tells places apart, if `place` is one that can be read twice. @param {Expression} place @returns {string | undefined} */
function keyOf(place) {
  if (place.kind === "varRef") return place.localId;
  const holder = ["fieldGet", "recordGet"].includes(place.kind) ? keyOf(place.obj) : undefined;
  return holder && `${holder}.${place.field}`;
}

/** `a + b + c` as `[a, b + c]`. @param {Expression} sum @returns {Expression[]} */
function firstAndRest(sum) {
  if (sum.left.kind !== "strConcat") return [sum.left, sum.right];
  const [first, rest] = firstAndRest(sum.left);
  return [first, { ...sum, left: rest }];
}

/** scriptc appends in place only to a variable that no closure shares. @param {any} store */
function appendInPlace(store) {
  const [first, rest] = firstAndRest(store.value);
  const target = store.kind === "assign" ? store.localId : keyOf({ ...store, kind: "fieldGet" });
  if (!target || keyOf(first) !== target) return;
  store.value = callOfAdapter("adapter_append", [first, rest, structuredClone(first)], ir.STRING, store.value.loc);
}

/** For a program that gets the core. @param {IrModule} module */
export function withSuppliedChecks(module) {
  // The adapter has these check their arguments, so compiled code must look for an exception after them.
  for (const name of ["http.resRemoveHeader", "http.resSetHeader"]) ir.MAY_THROW_LIB_FNS.add(name);
  for (const { body, async, generator } of module.functions) {
    for (const part of partsOf(body)) {
      if (part.kind === "tryCatch" && (async || generator)) skipHandlersIfAbandoned(part);
      if (part.kind === "libCall" && /^(fsp|fileHandle)\./.test(part.fn) && part.type.kind === "promise") settleLater(part);
      if (part.kind === "libCall") checkArguments(part);
      if (["assign", "fieldSet", "recordSet"].includes(part.kind) && part.value.kind === "strConcat") appendInPlace(part);
    }
  }
  return module;
}
