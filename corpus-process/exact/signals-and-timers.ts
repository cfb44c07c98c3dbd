import { setImmediate as turn, setTimeout as sleep } from "node:timers/promises";

const started = performance.now();
const heard = (signal: string): void => { console.log("heard", signal); };
const unheard = (): void => { console.log("a removed listener ran"); };

process.on("SIGUSR2", heard);
process.addListener("SIGUSR2", unheard);
process.removeListener("SIGUSR2", unheard);
process.on("SIGUSR2", unheard);
process.off("SIGUSR2", unheard);
process.prependListener("SIGUSR2", () => { console.log("second"); });
process.prependOnceListener("SIGUSR2", () => { console.log("first"); });
console.log(process.listenerCount("SIGUSR2"), process.arch, process.platform, process.argv.length);

const deadline = setInterval(() => {}, 60000);
await new Promise<void>((resolve) => {
  process.once("SIGUSR2", () => { resolve(); });
  process.kill(process.pid, "SIGUSR2");
});
clearInterval(deadline);
process.removeAllListeners("SIGUSR2");
try {
  process.kill(2147483647, 0);
} catch (error) {
  console.log((error as Error).message);
}

clearImmediate(setImmediate(unheard));
clearTimeout(setTimeout(unheard, 1));
process.nextTick(() => { console.log("tick"); });
await turn();
const timer = setTimeout(() => { console.log("timer"); }, 1);
timer.unref();
console.log(timer.hasRef());
timer.ref();
await sleep(20);
timer.refresh();

process.chdir("/");
process.env.GREETING = "hello";
console.log(process.cwd(), process.env.GREETING, performance.now() > started, process.uptime() > 0);
process.exitCode = 3;
process.on("beforeExit", (code) => {
  console.log(code, process.exitCode);
  process.exit(4);
});
