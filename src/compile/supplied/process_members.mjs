// The rows of `members.mjs` for a process's own state: stdio, children, servers, timers and calls by name.
/** @import { Use } from "../typed/names.mjs" */
/** @import { Node } from "../typed/program.mjs" */
/** @import { Form } from "./forms.mjs" */
/** @import { Supply } from "./members.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { kindsOf } from "../typed/kinds.mjs";
import { callAt, useAt } from "../typed/names.mjs";
import { access, allCode, bare, checker, declarationOf, remembered, typeOf } from "../typed/program.mjs";
import { byName } from "./calls_by_name.mjs";

/** @typedef {[string, Supply]} Row */

/** @param {Use} use */
const isStatement = ({ node }) => ts.isExpressionStatement(node.parent);

/** scriptc takes a listener only in a statement of its own, and only one that returns nothing. @param {Use} use */
function isPlainListening(use) {
  const [signature] = checker.getCallSignatures(typeOf(use.args[1]));
  return isStatement(use) && Boolean(signature) && kindsOf(checker.getReturnTypeOfSignature(signature)).join() === "undefined";
}

/** scriptc's `write` has no result, and refuses what may be an item of a list. @param {Use} use */
const isPlainWriting = (use) => isStatement(use) && !ts.isIdentifier(use.args[0]) && !ts.isElementAccessExpression(use.args[0]);

/** @type {() => Use[]} */
const uses = remembered(() => allCode().flatMap((node) => (access(node) && useAt(node)) || []));

/** The names of all that the program uses of the library. */
const usedNames = remembered(() => new Set(uses().map(({ name }) => name)));

/** Whether the program has asked for text from the stream that this listens to. @param {Use} use */
export function isDecoded({ name, receiver }) {
  const setting = name.replace(/\w+$/, "setEncoding");
  return uses().some((other) => other.name === setting && (!receiver || declarationOf(bare(other.receiver)) === declarationOf(bare(receiver))));
}

/** @param {Use} use */
const isNotDecoded = (use) => !isDecoded(use);

/** scriptc refuses a signal that may be missing, and takes an item of a list to be such. @param {Use} use */
const hasLiteralSignal = ({ args }) => ts.isStringLiteralLike(args.at(-1)) || ts.isNumericLiteral(args.at(-1));

/** `on` and `once` of one event. @type {(holder: string, event: string, module: string, what: string, unless?: Supply["unless"]) => Row[]} */
const listening = (holder, event, module, what, unless) => [
  [`${holder}.on|addListener("${event}", function)`, { by: `${module}.on${what}`, unless }],
  [`${holder}.once("${event}", function)`, { by: `${module}.once${what}`, unless }],
];

/**
 * For options that scriptc refuses. They leave their literal, and follow the call's result as arguments:
 * `spawn(file, { timeout: 5 })` is compiled as `withTimeout(spawn(file, {}), 5, undefined)`.
 * @param {string} by @param {string[]} names @returns {Supply}
 */
function withOptions(by, names) {
  /** @param {Use} use @returns {Node[]} */
  const optionsOf = ({ args }) => args.map(bare).find(ts.isObjectLiteralExpression)?.properties ?? [];
  return {
    by,
    unless: (use) => !optionsOf(use).some(({ name }) => names.includes(name?.text)),
    edit(use, supplier, edits) {
      const options = [...optionsOf(use)];
      const values = names.map((name) => {
        const index = options.findIndex((option) => option.name?.text === name);
        if (index < 0) return "undefined";
        edits.replaceRange(options[index].getStart(), options[index + 1]?.getStart() ?? options[index].parent.end - 1, "");
        return (options[index].initializer ?? options[index].name).getText();
      });
      edits.insert(use.node.getStart(), `${supplier()}(`);
      edits.replaceRange(use.node.end - 1, use.node.end, `), ${values.join(", ")})`);
    },
  };
}

/** Whether timers must be objects, as one may be used after it has ended. */
export const keepsTimers = () => usedNames().has("Timeout.refresh") || usedNames().has("Timeout.hasRef");
const hasPlainTimers = () => !keepsTimers();

/** The types in a file that mean a timer. @param {Node} file */
export function timerTypesIn(file) {
  /** @type {Node[]} */
  const types = [];
  ts.walkPreorder(file, (/** @type {Node} */ node) => {
    if (ts.isTypeReferenceNode(node) && /^NodeJS\.Time(r|out)$|^ReturnType<typeof set(Timeout|Interval)>$/.test(node.getText())) types.push(node);
  });
  return types;
}

/** scriptc cannot cast an address to a type with only some of its fields. @type {Form} */
export function castAddress(node, edits) {
  const isAddress = ts.isAsExpression(node) && callAt(bare(node.expression))?.name.endsWith("Server.address");
  if (isAddress && kindsOf(typeOf(node)).join() === "record") edits.replace(node.type, 'import("node:net").AddressInfo');
}

const UTF8 = '"utf8"|"utf-8"';

/** @type {Row[]} */
export const PROCESS_MEMBERS = [
  ...["Stdout", "Stderr"].flatMap((stream) => /** @type {Row[]} */ ([
    ...listening(`process.${stream.toLowerCase()}`, "drain", "output", `${stream}Drain`),
    ...listening(`process.${stream.toLowerCase()}`, "error", "output", `${stream}Error`),
    [`events.once(process.${stream.toLowerCase()}, "drain")`, { by: `output.${stream.toLowerCase()}Drained` }],
  ])),
  ...listening("process.stdin", "data", "stdin", "Text", isNotDecoded),
  ...listening("process.stdin", "data", "stdin", "Bytes"),
  ['process.stdin.on|once|addListener("end", function)', { by: "stdin.onEnd" }],
  ['process.stdin.on|once|addListener("close", function)', { by: "stdin.onClose" }],
  ['process.stdin.on|once|addListener("error", function)', { by: "stdin.onError" }],
  [`process.stdin.setEncoding(${UTF8})`, { by: "stdin.setEncoding" }],
  ["process.stdin.pause()", { by: "stdin.pause" }],
  ["process.stdin.resume()", { by: "stdin.resume" }],

  ["child_process.spawn(string, _, _?)", withOptions("children.withTimeout", ["timeout", "killSignal"])],
  ['ChildProcess.on|once("spawn", function)', { by: "children.onSpawn" }],
  ['ChildProcess.on|once("exit", function)', { by: "children.onExit", unless: isPlainListening }],
  ['ChildProcess.on|once("close", function)', { by: "children.onClose", unless: isPlainListening }],
  ['ChildProcess.on|once("error", function)', { by: "children.onError", unless: isPlainListening }],
  ["ChildProcess.kill(_)", { by: "children.kill", unless: hasLiteralSignal }],
  ["process.kill(_, _)", { by: "children.killProcess", unless: hasLiteralSignal }],
  ["ChildProcess.signalCode", { by: "children.signalCode" }],
  ["ChildProcess.ref()", { by: "children.ref" }],
  ["Readable.destroy()", { by: "children.destroy" }],

  ["Server.address()", { by: "servers.address" }],
  ["http.Server.address()", { by: "servers.address" }],
  ["http.createServer(_, _?)", withOptions("servers.withLimits", ["connectionsCheckingInterval", "headersTimeout", "requestTimeout", "keepAliveTimeout"])],
  ["Socket.write(string|Buffer|Uint8Array)", { by: "servers.writeToSocket", unless: isPlainWriting }],
  ["ServerResponse.write(string|Buffer|Uint8Array)", { by: "servers.writeToResponse", unless: isPlainWriting }],
  ['Socket.on("data", function)', { by: "servers.onSocketText", unless: isNotDecoded }],
  ['IncomingMessage.on("data", function)', { by: "servers.onMessageText", unless: isNotDecoded }],
  ...listening("Socket", "drain", "servers", "SocketDrain"),
  ...listening("ServerResponse", "drain", "servers", "ResponseDrain"),

  ["setTimeout(function, number?)", { by: "timers.timeout", unless: hasPlainTimers }],
  ["setInterval(function, number?)", { by: "timers.interval", unless: hasPlainTimers }],
  ["clearTimeout|clearInterval(_)", { by: "timers.clear", unless: hasPlainTimers }],

  ["#island.callSync(string, string, ..._)", byName("calls.nowFrom")],
  ["#island.call(string, string, ..._)", byName("calls.laterFrom")],
];
