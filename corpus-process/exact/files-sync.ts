// Each synchronous file operation on files, folders, links and bad paths: its result or error, and what it leaves.
import { execSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const folder = fs.mkdtempSync(join(tmpdir(), "files-"));
process.chdir(folder);

const PATHS = [
  "file", "binary", "folder", "folder/empty/", "folder/.", "missing", "missing/a/b", "file/", "file/a/b", "dangling",
  "link", "link/", "link/../file", "loop", "", "long".repeat(70), "a\0b",
];

function setUp(): void {
  process.chdir(folder);
  fs.rmSync("work", { recursive: true, force: true });
  fs.mkdirSync("work/folder/empty", { recursive: true });
  process.chdir("work");
  fs.writeFileSync("file", "\ufeffhé", { mode: 0o640 });
  fs.writeFileSync("binary", Buffer.from("fff09f41eda080c3", "hex"));
  for (const name of ["z", "B", "é"]) fs.writeFileSync(`folder/${name}`, name);
  fs.symlinkSync("missing", "dangling");
  fs.symlinkSync("folder", "link");
  fs.symlinkSync("loop", "loop");
}

function contents(path: string): string {
  const entries = fs.readdirSync(path, { withFileTypes: true });
  return entries.map((entry) => {
    const inner = `${path}/${entry.name}`;
    if (entry.isSymbolicLink()) return `${entry.name}>${fs.readlinkSync(inner)}`;
    return entry.isDirectory() ? `${entry.name}[${contents(inner)}]` : `${entry.name}=${fs.readFileSync(inner).toString("hex")}`;
  }).join();
}

setUp();
const UNTOUCHED = contents(".");

/** Prints what has changed, and undoes it. */
function report(name: string, outcome: string): void {
  const left = contents(".");
  console.log(`${name} ${outcome.replace(/\/.*?files-\w{6}/gu, "~")} ${left === UNTOUCHED ? "" : left}`);
  if (left !== UNTOUCHED) setUp();
}

function attempt(name: string, work: () => string): void {
  try {
    report(name, work());
  } catch (error) {
    report(name, `${String(error)} ${(error as NodeJS.ErrnoException).code}`);
  }
}

function ask(name: string, work: (path: string) => string): void {
  for (const path of PATHS) attempt(name, () => work(path));
}

function act(name: string, work: (path: string) => void): void {
  ask(name, (path) => {
    work(path);
    return "done";
  });
}

function describe(stats: fs.Stats): string {
  const isNew = stats.mtimeMs > 1e12 && stats.ctimeMs > 1e12 && stats.atimeMs > 1e12;
  return `${stats.isFile() ? stats.size : 0} ${stats.isDirectory()} ${stats.isSymbolicLink()} ${isNew}`;
}

ask("text", (path) => fs.readFileSync(path, "utf8") + fs.readFileSync(path, { encoding: "utf-8" }));
ask("bytes", (path) => fs.readFileSync(path).toString("hex"));
ask("exists", (path) => `${fs.existsSync(path)}`);
ask("list", (path) => fs.readdirSync(path).join());
ask("entries", (path) => fs.readdirSync(path, { withFileTypes: true }).map((entry) => `${entry.name}${entry.isFile()}`).join());
ask("stat", (path) => describe(fs.statSync(path)));
ask("lstat", (path) => describe(fs.lstatSync(path)));
ask("realpath", (path) => fs.realpathSync(path));
ask("readlink", (path) => fs.readlinkSync(path));
ask("url", (path) => fs.readFileSync(pathToFileURL(path), "utf8"));
act("mkdtemp", (path) => { fs.rmdirSync(fs.mkdtempSync(path)); });
act("access", (path) => { fs.accessSync(path); });
act("executable", (path) => { fs.accessSync(path, fs.constants.X_OK); });
act("write", (path) => { fs.writeFileSync(path, "é"); });
act("write anew", (path) => { fs.writeFileSync(path, Buffer.from("b"), { flag: "wx" }); });
act("write over", (path) => { fs.writeFileSync(path, "b", { flag: "r+", encoding: "utf8" }); });
act("append", (path) => { fs.appendFileSync(path, "x"); fs.appendFileSync(path, Buffer.from("y")); fs.appendFileSync(path, "z", "utf8"); });
act("mkdir", (path) => { fs.mkdirSync(path); });
act("mkdir -p", (path) => { fs.mkdirSync(path, { recursive: true, mode: 0o700 }); });
act("rm", (path) => { fs.rmSync(path); });
act("rm -f", (path) => { fs.rmSync(path, { force: true }); });
act("rm -r", (path) => { fs.rmSync(path, { recursive: true }); });
act("rm -rf", (path) => { fs.rmSync(path, { recursive: true, force: true }); });
act("rmdir", (path) => { fs.rmdirSync(path); });
act("unlink", (path) => { fs.unlinkSync(path); });
act("rename from", (path) => { fs.renameSync(path, "folder/empty"); });
act("rename to", (path) => { fs.renameSync("binary", path); });
act("copy from", (path) => { fs.copyFileSync(path, "binary"); });
act("copy to", (path) => { fs.copyFileSync("file", path); });
act("link", (path) => { fs.linkSync("file", path); });
act("symlink", (path) => { fs.symlinkSync("file", path); });
act("chmod", (path) => { fs.chmodSync(path, 0o755); fs.accessSync(path, fs.constants.X_OK); });
act("chdir", (path) => { process.chdir(path); console.log(process.cwd().replace(folder, "~")); });

ask("descriptor", (path) => {
  const descriptor = fs.openSync(path, "a", 0o600);
  const count = fs.writeSync(descriptor, "é");
  fs.closeSync(descriptor);
  return `${count}`;
});
for (const number of [1.5, -1, -1.5, NaN, Infinity, 999, 2 ** 40]) {
  attempt("mode", () => { fs.chmodSync("file", number); fs.chmodSync("file", 0o600); return ""; });
  attempt("close", () => { fs.closeSync(number); return ""; });
  attempt("write", () => `${fs.writeSync(number, "a")}`);
}
for (const path of ["it's\0\"\x7f\x85é\\", "line\0\n".repeat(20)]) attempt("quoted", () => fs.readFileSync(path, "utf8"));
attempt("full", () => { fs.writeFileSync("/dev/full", "a"); return ""; });
attempt("no size", () => `${fs.readFileSync("/proc/self/maps", "utf8").includes("[stack]")}`);
attempt("stdin", () => `${fs.readFileSync(0, "utf8").length} ${fs.readFileSync(0, { encoding: "utf8" }).length} ${fs.readFileSync(0).length}`);
attempt("modes", () => {
  fs.accessSync("file", fs.constants.F_OK);
  fs.accessSync("file", fs.constants.R_OK);
  fs.accessSync("file", fs.constants.W_OK);
  return "";
});
attempt("copy's facts", () => {
  execSync("touch -d 2001-01-01 file; chmod 751 file");
  fs.copyFileSync("file", "binary");
  fs.mkdirSync("made/deep", { recursive: true, mode: 0o700 });
  fs.writeFileSync("secret", "", { mode: 0o600 });
  return `${fs.statSync("binary").mtimeMs > 1e12} ${execSync("stat -c %a binary made made/deep secret")}`;
});
attempt("name that is no UTF-8", () => {
  execSync("mkdir odd; touch odd/$(printf 'a\\377')");
  const names = fs.readdirSync("odd").join();
  fs.rmSync("odd", { recursive: true });
  return names;
});
attempt("large", () => {
  fs.writeFileSync("../large", "é0123456789".repeat(30000));
  fs.copyFileSync("../large", "../copy");
  return `${fs.readFileSync("../copy", "utf8").length}`;
});

process.chdir("/");
fs.rmSync(folder, { recursive: true });
