// Arguments and results are JSON copies, and errors keep their class, name, message and code.
import { call, callSync } from "#island";
const island = "./values-and-errors-cross.island.cjs";
console.log(JSON.stringify(callSync(island, "echo", 1.5, "é\u0000\"😀", null, true, [1, 2], { a: { b: ["c"] } })));
console.log(JSON.stringify(callSync(island, "odd")), callSync(island, "nothing") === null);
console.log(callSync("node:path", "join", "a", "..", "b") as string);
function describe(error: unknown): string {
  if (typeof error === "string") return "string " + error;
  if (!(error instanceof Error)) return "other";
  return [error instanceof RangeError, error.name, error.message.split("\n")[0], (error as NodeJS.ErrnoException).code].join(" ");
}
for (const name of ["range", "custom", "text", "missing"]) {
  try { callSync(island, name); } catch (error) { console.log("threw", describe(error)); }
  try { await call(island, name); } catch (error) { console.log("rejected", describe(error)); }
}
try { callSync("no-such-package", "f"); } catch (error) { console.log("threw", describe(error)); }
