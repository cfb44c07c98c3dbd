// Children that ended together are reported oldest first, with a checkpoint after each.
import { spawn, spawnSync } from "node:child_process";
for (let i = 1; i <= 3; i++) {
  spawn("sh", ["-c", "exit " + i], { stdio: "ignore" }).on("exit", (code: number | null) => {
    console.log("exit", code);
    process.nextTick(() => { console.log("tick", code); });
  });
}
console.log("blocking", spawnSync("sleep", ["0.5"]).status);
