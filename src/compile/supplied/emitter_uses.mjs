// Turns uses of `process`'s emitter and exit code into uses of the object in emitter.mts.
/** @import { Node } from "../typed/program.mjs" */
/** @import { Edits, Helper } from "./edits.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { above, access, bare, bindingOf, contains, functionOf, operatorOf, referencesTo } from "../typed/program.mjs";
import { isProcess, memberOf } from "./process_names.mjs";

/** The methods that add a listener, with the flags of `procstate_on`. */
const ADDING = new Map([["on", 0], ["addListener", 0], ["once", 1], ["prependListener", 2], ["prependOnceListener", 3]]);
const REMOVING = ["off", "removeListener"];
const CHAINING = [...ADDING.keys(), ...REMOVING, "removeAllListeners", "setMaxListeners"];
const METHODS = [...CHAINING, "listenerCount", "emit", "getMaxListeners"];

/** How many parameters scriptc's own calls can give a listener of each event. */
const COMPILED_PARAMETERS = new Map([["SIGINT", 0], ["SIGTERM", 0], ["exit", 1]]);
/** For these it takes any listener. */
const COMPILED_EVENTS = ["unhandledRejection", "rejectionHandled", "warning"];
/** scriptc compiles or refuses these by itself. emitter.mts has the same list, for names in variables. */
const UNSERVED = ["message", "disconnect", "uncaughtExceptionMonitor", "newListener", "removeListener", "worker"];

/** @param {Node | undefined} node */
const literal = (node) => (node && ts.isStringLiteralLike(node) ? node.text : undefined);

/** @param {Node} node @returns {boolean} */
function returnsValue(node) {
  if (ts.isReturnStatement(node)) return !!node.expression;
  return !ts.isFunctionLike(node) && !!ts.forEachChild(node, returnsValue);
}

/** Whether the text alone shows that `value` may be something other than a number.
 * @param {Node} value @returns {boolean} */
function mayBeNoNumber(value) {
  const node = bare(value);
  if (ts.isConditionalExpression(node)) return mayBeNoNumber(node.whenTrue) || mayBeNoNumber(node.whenFalse);
  return ts.isStringLiteralLike(node) || ["null", "undefined"].includes(node.getText());
}

/** Whether this use of a variable would compile with the type `unknown`. @param {Node} name */
function fitsAnyValue(name) {
  const { parent } = name;
  const isTested = (/** @type {Node} */ branch) => (branch.condition ?? branch.expression).getText() === `${name.text} instanceof Error`;
  const branch = above(name, (node) => (ts.isConditionalExpression(node) || ts.isIfStatement(node)) && isTested(node));
  if (branch && contains(branch.whenTrue ?? branch.thenStatement, name)) return true;
  if (ts.isCallExpression(parent)) return /^(String$|console\.)/.test(parent.expression.getText());
  return ts.isTemplateSpan(parent) || ts.isTypeOfExpression(parent) || operatorOf(parent) === "instanceof";
}

/** The parameter of an `uncaughtException` listener, if it has no type and would do as `unknown`. @param {Node} listener @returns {Node | undefined} */
export function untypedThrown(listener) {
  const [thrown] = ts.isFunctionLike(listener) ? listener.parameters : [];
  return thrown && !thrown.type && ts.isIdentifier(thrown.name) && referencesTo(thrown).every(fitsAnyValue) ? thrown : undefined;
}

export class EmitterUses {
  #edits;
  #emitter;

  /** @param {Edits} edits @param {Helper} emitter */
  constructor(edits, emitter) {
    this.#edits = edits;
    this.#emitter = emitter;
  }

  /** Edits `node` if it is such a use. Says whether scriptc would have refused it, or run it wrongly.
   * @param {Node} node */
  rewrite(node) {
    if (ts.isCallExpression(node)) return this.#call(node);
    return access(node)?.name === "exitCode" && memberOf(node) ? this.#exitCode(node) : false;
  }

  /** The emitter's method that `node` calls, and whether on the result of another.
   * @param {Node} node @returns {{ method: string, chained: boolean } | undefined} */
  #methodOf(node) {
    if (!ts.isCallExpression(node) || UNSERVED.includes(literal(node.arguments[0]) ?? "")) return undefined;
    const callee = access(node.expression);
    if (!callee || !METHODS.includes(callee.name)) return undefined;
    const chained = CHAINING.includes(this.#methodOf(bare(callee.object))?.method ?? "");
    return chained || isProcess(callee.object) ? { method: callee.name, chained } : undefined;
  }

  /** @param {Node} call */
  #call(call) {
    const [first, listener] = call.arguments;
    if (first && memberOf(call.expression) === "exit") return this.#exit(first);
    const [found, callee] = [this.#methodOf(call), access(call.expression)];
    if (!found || !callee) return false;
    const flags = ADDING.get(found.method);
    const isUntyped = listener && ts.isFunctionLike(listener) && listener.parameters.some((/** @type {Node} */ { type }) => !type);
    const method = flags !== undefined ? (isUntyped ? "addUntyped" : "add") : REMOVING.includes(found.method) ? "remove" : found.method;
    if (!found.chained) this.#edits.replace(callee.object, this.#emitter.name);
    this.#edits.replaceRange(callee.object.end, call.arguments.pos, `.${method}(${flags === undefined ? "" : `${flags}, `}`);
    const widened = !!listener && this.#widenPromise(listener);
    if (flags !== undefined && literal(first) === "uncaughtException") this.#widenThrown(listener);
    return widened || found.chained || !this.#compilesExactly(call, found.method);
  }

  /** scriptc's `process.exit` takes only a number. @param {Node} code */
  #exit(code) {
    const node = bare(code);
    const declared = ts.isIdentifier(node) ? bindingOf(node) : undefined;
    const typed = declared && (ts.isParameter(declared) || ts.isVariableDeclaration(declared)) ? declared : undefined;
    const isOptional = typed && (typed.questionToken || /\b(null|undefined)\b/.test(typed.type?.getText() ?? ""));
    if (!isOptional && memberOf(node) !== "exitCode") return false;
    this.#edits.insert(code.end, " ?? 0");
    return true;
  }

  /** A function that takes a promise cannot be a listener, but one that takes anything can.
   * @param {Node} listener */
  #widenPromise(listener) {
    const found = functionOf(listener);
    const type = found?.getSourceFile() === listener.getSourceFile() ? found.parameters[1]?.type : undefined;
    if (!type || !ts.isTypeReferenceNode(type) || type.typeName.getText() !== "Promise") return false;
    this.#edits.replace(type, "unknown");
    return true;
  }

  /** Anything can be thrown. A listener that does not take it for an `Error` gets it as it is. @param {Node} listener */
  #widenThrown(listener) {
    const thrown = untypedThrown(listener);
    if (!thrown) return;
    const isBare = listener.getStart() === thrown.getStart() || /^async\s+\w/.test(listener.getText());
    this.#edits.replace(thrown, isBare ? `(${thrown.name.text}: unknown)` : `${thrown.name.text}: unknown`);
  }

  /** scriptc wraps a listener of any other shape than its own, and the wrapper has no arguments to
   * pass on and a new identity each time.
   * @param {Node} call @param {string} method */
  #compilesExactly(call, method) {
    const [event, listener] = [literal(call.arguments[0]) ?? "", call.arguments[1]];
    const isPlain = /^[\w$.]+$/.test(call.expression.getText()) && ts.isExpressionStatement(call.parent);
    if (!isPlain || !listener || !["on", "once", ...REMOVING].includes(method)) return false;
    if (COMPILED_EVENTS.includes(event)) return event !== "warning" || method !== "once";
    const found = functionOf(listener);
    if (!found?.body || (ts.isIdentifier(listener) && bindingOf(listener)?.type && !bindingOf(listener).body) || found.parameters.length > (COMPILED_PARAMETERS.get(event) ?? -1)) return false;
    // Nothing can name a function that is written in place, so its identity does not count.
    if (found === listener && !found.name) return true;
    const takesNumber = found.parameters.every((/** @type {Node} */ parameter) => /^\w+: number$/.test(parameter.getText()));
    const isVoid = found.type ? found.type.getText() === "void" : ts.isBlock(found.body) && !returnsValue(found.body);
    return takesNumber && isVoid && !found.modifiers?.some((/** @type {Node} */ { kind }) => kind === ts.SyntaxKind.AsyncKeyword);
  }

  /** @param {Node} node `process.exitCode`, to be read or written. */
  #exitCode(node) {
    const [parent, object] = [node.parent, this.#emitter.name];
    const operator = ts.isBinaryExpression(parent) && parent.left === node ? parent.operatorToken : undefined;
    const assigns = operator && operator.kind >= ts.SyntaxKind.FirstAssignment && operator.kind <= ts.SyntaxKind.LastAssignment;
    if (!assigns || !ts.isBinaryExpression(parent)) {
      this.#edits.replace(node, `${object}.exitCode`);
      return true;
    }
    const combine = operator.getText().slice(0, -1);
    if (!combine && ts.isExpressionStatement(parent.parent) && !mayBeNoNumber(parent.right)) {
      this.#edits.replace(node, `${object}.exitCode`);
      return !/^[\w$.]+$/.test(node.getText());
    }
    // scriptc has no assignment to a member that combines or that has a value.
    const start = !combine ? "" : `${object}.exitCode${["??", "||", "&&"].includes(combine) ? "" : "!"} ${combine} `;
    this.#edits.replaceRange(node.getStart(), operator.end, `${object}.setExitCode(${start}(`);
    this.#edits.insert(parent.end, "))");
    return true;
  }
}
