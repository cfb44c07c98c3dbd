// Listeners get Node's arguments, and an error is the very one that was thrown.
class Failure extends Error {
  readonly status: number;
  constructor(status: number) {
    super(`status ${status}`);
    this.status = status;
  }
}
const thrown = new Failure(503);
const alive = setInterval(() => {}, 1000);

function onRejection(reason: unknown, _promise: Promise<unknown>): void {
  console.log("rejection", reason instanceof Error ? reason.message : "?");
  process.off("unhandledRejection", onRejection);
  void Promise.reject(new Failure(404));
}
process.prependListener("unhandledRejection", onRejection);
process.on("uncaughtException", (error, origin) => {
  console.log(origin, error === thrown, error instanceof Failure ? error.status : 0);
  if (origin === "uncaughtException") void Promise.reject(new TypeError("nobody waits"));
  else clearInterval(alive);
});
process.on("SIGTERM", (signal) => {
  console.log(signal);
  throw thrown;
});
process.once("SIGWINCH", async (signal: string, number?: number) => {
  console.log(signal, number);
  await Promise.resolve();
  process.kill(process.pid, "SIGTERM");
});
process.on("beforeExit", (code) => console.log("beforeExit", code));
process.on("exit", (code) => console.log("exit", code));
process.exitCode = 4;
process.kill(process.pid, "SIGWINCH");
