// One list hears the unhandled rejections of both sides, in the order that they were made.
import { call, callSync } from "#island";
const island = "./rejections-cross-sides.island.cjs";
process.on("unhandledRejection", (reason: unknown) => { console.log("native hears", reason instanceof Error ? reason.message : "other"); });
async function fail(text: string): Promise<void> { throw new Error(text); }
fail("before load");
callSync(island, "listen");
fail("after load");
call(island, "fail", "from a call");
setTimeout(() => { console.log("still running"); }, 5);
