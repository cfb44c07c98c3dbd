// A folder is made in one trip, and a file is only opened in its first.
import { spawn } from "node:child_process";
import { existsSync, mkdir, mkdtempSync, readFileSync, rmSync, writeFile } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const given = process.env.FOLDER;
if (given !== undefined) {
  mkdir(join(given, "made"), () => {});
  writeFile(join(given, "file"), "text", () => {});
  process.exit(0);
}
const folder = mkdtempSync(join(tmpdir(), "exit-"));
spawn(process.execPath, [process.argv[1]], { stdio: "inherit", env: { ...process.env, FOLDER: folder } }).on("exit", () => {
  console.log(existsSync(join(folder, "made")), JSON.stringify(readFileSync(join(folder, "file"), "utf8")));
  rmSync(folder, { recursive: true });
});
