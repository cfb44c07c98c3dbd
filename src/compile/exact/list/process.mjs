// The process: its signals, exit, stdio, timers and children, and its calls into Node.
/** @import { Row } from "./rows.mjs" */
import { constants } from "node:os";
import { ts } from "../../scriptc/compiler.mjs";
import { untypedThrown } from "../../supplied/emitter_uses.mjs";
import { isOfKind } from "../../typed/kinds.mjs";
import { integerOf, literalsOf } from "../../typed/literals.mjs";
import { callAt } from "../../typed/names.mjs";
import { above, allCode, functionOf, isFunction, whole } from "../../typed/program.mjs";
import { condition, onlyTested } from "../conditions.mjs";

const SIGNAL = [...Object.keys(constants.signals), "SIGBREAK", "SIGINFO", "SIGLOST", "SIGUNUSED"].map((name) => `"${name}"`).join("|");
const EVENT = `${SIGNAL}|"exit"|"beforeExit"|"uncaughtException"|"unhandledRejection"`;
const STDIO = '"ignore"|"inherit"|"pipe"';
const SPAWN_OPTIONS = `{ stdio: ${STDIO}|[${STDIO}, ${STDIO}, ${STDIO}], cwd: string, detached: boolean, timeout: number, killSignal: ${SIGNAL}, `
  + "env: process.env|{ ...: process.env, *: string } }";

const cannotBeCaught = condition("compiled code cannot catch what it throws", ({ node, args }) => (
  !above(node, (outer) => ts.isTryStatement(outer) || isFunction(outer))?.catchClause || args.every((code) => literalsOf(code)?.every(Number.isInteger))
));

const notTheRunner = condition("its first item is Node there", ({ node }) => {
  const { parent } = whole(node);
  const from = ts.isElementAccessExpression(parent) ? parent.argumentExpression : callAt(parent.parent)?.name === "Array.slice" && parent.parent.arguments[0];
  return from ? Number(integerOf(from)) > 0 : ["includes", "indexOf", "length"].includes(parent.name?.text);
});

const takesWhatIsThrown = condition("its listener takes an error, and the program throws text", ({ args: [event, listener] }) => {
  const [thrown] = functionOf(listener)?.parameters ?? [listener];
  if (!literalsOf(event)?.includes("uncaughtException") || !thrown || isOfKind(thrown, "unknown") || untypedThrown(listener)) return true;
  return !allCode().some((node) => ts.isThrowStatement(node) && isOfKind(node.expression, "string"));
});

const isAwaitedAlone = condition("its result is missing", ({ node }) => ts.isAwaitExpression(node.parent) && ts.isExpressionStatement(node.parent.parent));

/** @type {Row[]} */
export const PROCESS = [
  ["process.argv", notTheRunner],
  "process.arch|exitCode|pid|platform",
  "process.cwd|uptime()",
  "process.chdir(string)",
  "process.env.*",
  "process.env.* = string",
  "process.exitCode = number",
  ["process.exit(number?)", cannotBeCaught],
  `process.kill(number, ${SIGNAL}|number?)`,
  "process.nextTick(fn0)",
  [`process.on|once|addListener|prependListener|prependOnceListener(${EVENT}, fn2)`, takesWhatIsThrown],
  `process.off|removeListener(${EVENT}, fn2)`,
  `process.listenerCount|removeAllListeners(${EVENT})`,
  "performance.now()",

  "process.stdout.write(string|Buffer)",
  "process.stderr.write(string|Buffer)",
  'process.stdout.on|once("drain"|"error", fn1)',
  'process.stderr.on|once("drain"|"error", fn1)',
  ['events.once(process.stdout|process.stderr, "drain")', isAwaitedAlone],
  ["process.stdin.isTTY", onlyTested],
  ["process.stdout.isTTY", onlyTested],
  ["process.stderr.isTTY", onlyTested],
  'process.stdin.on|once("data"|"end"|"close"|"error", fn1)',
  "process.stdin.pause|resume()",
  'process.stdin.setEncoding("utf8"|"utf-8")',

  "setTimeout|setInterval(fn1, number?)",
  "setImmediate(fn1)",
  "clearTimeout|clearInterval(Timeout|undefined)",
  "clearImmediate(Immediate|undefined)",
  "Timeout.hasRef|ref|refresh|unref()",
  "timers/promises.setTimeout(number)",
  "timers/promises.setImmediate()",

  `child_process.spawn(string, string[]?, ${SPAWN_OPTIONS}?)`,
  'ChildProcess.on|once("exit"|"close"|"error"|"spawn", fn2)',
  `ChildProcess.kill(${SIGNAL}|number?)`,
  "ChildProcess.ref|unref()",
  "ChildProcess.exitCode|killed|pid|signalCode|stderr|stdin|stdout",
  'Readable.on("data"|"end", fn1)',
  "Readable.destroy()",
  'Writable.on("error", fn1)',
  "Writable.write(string|Buffer)",
  "Writable.end()",

  "#island.call|callSync(string, string, ...primitive|Array|tuple|record|dictionary)",
];
