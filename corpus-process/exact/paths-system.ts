// Paths of every shape, facts about the system, and a working folder that is removed.
import { mkdtempSync, readFileSync, rmdirSync } from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

function attempt(work: () => string): void {
  try {
    console.log(work());
  } catch (error) {
    console.log(`${String(error)} ${(error as NodeJS.ErrnoException).code}`);
  }
}

process.chdir("/etc");
const PATHS = ["", ".", "..", "/", "//", "//a//b/", "a/../..", ".x", "..x", "a.b.", "a/b.tar.gz", ".gz", "gz", "é/😀.t", "😀", "/a/./b/..", "a/", "gz//", "a.b/", "/a/bc", "/é/è", "/é/é", "a\0"];
for (const one of PATHS) {
  console.log([path.dirname(one), path.basename(one), path.extname(one), path.normalize(one), path.resolve(one), `${path.isAbsolute(one)}`].join("|"));
  for (const other of PATHS) console.log([path.join(one, other), path.resolve(one, other), path.relative(one, other), path.basename(one, other)].join("|"));
}
console.log(path.join(), path.resolve(), path.join(...PATHS), path.resolve("a", ...PATHS), path.sep, path.delimiter);

console.log(os.hostname(), os.platform(), os.type(), os.release(), os.totalmem(), os.EOL);
console.log(readFileSync("/proc/self/status", "utf8").includes(`PPid:\t${process.ppid}\n`));

const folder = mkdtempSync(path.join(os.tmpdir(), "paths-"));
process.chdir(folder);
rmdirSync(folder);
attempt(() => process.cwd());
attempt(() => path.resolve("a"));
attempt(() => path.resolve("a", "/b"));
attempt(() => path.relative("a", "b"));

for (const value of ["/a//", "/", "é", ""]) {
  process.env.HOME = `${value}`;
  process.env.TMPDIR = `${value}`;
  console.log(os.homedir(), os.tmpdir());
}
