// A handler in the same checkpoint hides a rejection; a later one is announced.
// procstate: uncaught the case is about how that error ends the program
process.on("exit", (code: number) => { console.log("exit", code); });
const unhandled = (reason: unknown) => { console.log("unhandled", reason instanceof Error ? reason.message : "other"); };
process.on("unhandledRejection", unhandled);
process.once("unhandledRejection", unhandled);
process.on("rejectionHandled", () => { console.log("handled late"); });
async function fail(text: string): Promise<void> { throw new Error(text); }
const early = fail("early");
process.nextTick(() => { early.catch(() => { console.log("caught early"); }); });
const late = fail("late");
setTimeout(() => {
  late.catch(() => { console.log("caught late"); });
  fail("second");
  setImmediate(() => { process.off("unhandledRejection", unhandled); fail("fatal"); });
}, 1);
