// Each spelling of `process` reaches the same list, and a local of that name does not.
import imported, { argv, env as variables, exit, kill, pid } from "node:process";
import * as namespace from "process";

const alias = process;
const again = alias;
const say = (text: string) => () => console.log(text);

imported.on("SIGUSR2", say("default import"));
namespace.default.on("SIGUSR2", say("namespace"));
again.addListener("SIGUSR2", say("alias of an alias"));
globalThis.process.prependListener("SIGUSR2", say("globalThis"));
process["on"]("SIGUSR2", say("index"));
(process as typeof process)!.once("SIGUSR2", say("cast"));
process?.prependOnceListener("SIGUSR2", say("optional"));

function shadowed(process: { on: (name: string, count: number) => void; exitCode: number }): number {
  process.on("SIGUSR2", process.exitCode);
  const alias = { listenerCount: (name: string) => name.length };
  return alias.listenerCount("four");
}
console.log(shadowed({ on: (name, count) => console.log("parameter", name, count), exitCode: 7 }));

function destructured(): void {
  const { stdout, cwd: folder, exitCode } = process;
  process.exitCode = 5;
  stdout.write(`${folder() === process.cwd()} ${exitCode}\n`);
}
destructured();

const emitter$ = "process.on('SIGUSR2') in a string is text";
console.log(emitter$, { pid }.pid === namespace.pid, argv.length, variables["NO_SUCH_VARIABLE"]);
console.log(alias.listenerCount("SIGUSR2"));
function leave(code?: number): void {
  exit(code);
}
process.on("SIGUSR2", () => {
  console.log(alias.listenerCount("SIGUSR2"));
  leave(process.exitCode === 5 ? undefined : 1);
});
kill(pid, "SIGUSR2");
setInterval(() => {}, 1000);
