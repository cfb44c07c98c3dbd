// An island error that passes through compiled code is the same object, unless that code makes another.
import { call, callSync } from "#island";
const island = "./island-error-comes-back-as-itself.island.cjs";
callSync(island, "listen");
async function awaited(): Promise<void> { await call(island, "reject"); }
setImmediate(() => { callSync(island, "fail"); });
setImmediate(() => { awaited(); });
setImmediate(() => {
  try { callSync(island, "fail"); } catch (error) { if (error instanceof Error) throw new Error(error.message); }
});
setImmediate(() => {
  process.once("SIGTERM", () => {
    for (let i = 0; i < 200; i++) { try { callSync(island, "fail"); } catch (error) { if (i === 199) throw error; } }
  });
  callSync(island, "emit");
});
