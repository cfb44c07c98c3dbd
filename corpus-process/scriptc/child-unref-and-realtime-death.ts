// Node reports a death by a nameless signal as code 0, and does not wait for an unref'd child.
import { spawn } from "node:child_process";
spawn("sh", ["-c", "kill -40 $$"], { stdio: "ignore" }).on("exit", (code: number | null, signal: string | null) => {
  console.log("ended", code, signal);
  const left = spawn("sleep", ["1"], { stdio: "ignore" });
  left.on("exit", () => { console.log("never"); });
  left.unref();
});
