// SIGPIPE is ignored here, but not in a child, however it is started.
import { execFile, execSync } from "node:child_process";
const report = "grep -E '^Sig(Blk|Ign)' /proc/self/status";
process.on("SIGTERM", () => {});
console.log(execSync(report, { encoding: "utf8" }));
execFile("sh", ["-c", report], (_error: Error | null, out: string) => { console.log(out); });
