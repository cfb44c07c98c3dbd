// The process: its signals, exit, stdio, timers and children, and its calls into Node.
/** @import { Row } from "./rows.mjs" */
import { constants } from "node:os";
import { ts } from "../../scriptc/compiler.mjs";
import { integerOf, literalsOf } from "../../typed/literals.mjs";
import { callAt } from "../../typed/names.mjs";
import { above, isFunction, whole } from "../../typed/program.mjs";
import { condition, onlyTested } from "../conditions.mjs";

const SIGNAL = [...Object.keys(constants.signals), "SIGBREAK", "SIGINFO", "SIGLOST", "SIGUNUSED"].map((name) => `"${name}"`).join("|");
const EVENT = `${SIGNAL}|"exit"|"beforeExit"|"uncaughtException"|"unhandledRejection"`;
const STDIO = '"ignore"|"inherit"|"pipe"';
const SPAWN_OPTIONS = `{ stdio: ${STDIO}|[${STDIO}, ${STDIO}, ${STDIO}], cwd: string, detached: boolean, timeout: number, env: process.env|{ ...: process.env, *: string } }`;

const cannotBeCaught = condition("compiled code cannot catch what it throws", ({ node, args }) => (
  !above(node, (outer) => ts.isTryStatement(outer) || isFunction(outer))?.catchClause || args.every((code) => literalsOf(code)?.every(Number.isInteger))
));

const notTheRunner = condition("its first item is Node there", ({ node }) => {
  const { parent } = whole(node);
  const from = ts.isElementAccessExpression(parent) ? parent.argumentExpression : callAt(parent.parent)?.name === "Array.slice" && parent.parent.arguments[0];
  return from ? Number(integerOf(from)) > 0 : ["includes", "indexOf", "length"].includes(parent.name?.text);
});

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
  "process.kill(number, string|number?)",
  "process.nextTick(fn0)",
  `process.on|once|off|addListener|removeListener|prependListener(${EVENT}, fn2)`,
  `process.listenerCount|removeAllListeners(${EVENT})`,
  "performance.now()",

  "process.stdout.write(string|Buffer)",
  "process.stderr.write(string|Buffer)",
  ["process.stdout.isTTY", onlyTested],
  'process.stdin.on|once("data"|"end", fn1)',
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
  "ChildProcess.kill(string?)",
  "ChildProcess.unref()",
  "ChildProcess.exitCode|killed|pid|stderr|stdin|stdout",
  'Readable.on("data"|"end", fn1)',
  "Readable.destroy()",
  "Writable.write(string|Buffer)",
  "Writable.end()",

  "#island.call|callSync(string, string, ...primitive|Array|tuple|record|dictionary)",
];
