// process.execPath with process.argv[1] is the program, on either side, from any folder, however it is spawned.
import { execSync, spawnSync } from "node:child_process";
import { callSync } from "#island";

const island = "./program-starts-itself-again.island.cjs";
const role = process.argv.slice(2).join(" ");
console.log("role:", role);
if (role === "flags") callSync(island, "flags");
if (role === "") {
  process.chdir("/");
  spawnSync(process.argv[0], [process.argv[1], "compiled"], { stdio: "inherit" });
  console.log(execSync(`'${process.execPath}' '${process.argv[1]}' compiled shell`, { encoding: "utf8" }));
  callSync(island, "restart");
}
