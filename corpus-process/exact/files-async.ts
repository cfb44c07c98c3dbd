// Each file operation that gives a promise or takes a callback, on files, folders, links and bad paths.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as promises from "node:fs/promises";

const folder = fs.mkdtempSync(join(tmpdir(), "files-"));
process.chdir(folder);

const PATHS = ["file", "folder", "missing", "missing/a/b", "file/a/b", "dangling/a", "link", "a\0b"];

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
  console.log(`${name} ${outcome.replace(/\/.*?files-\w{6}/gu, "~").replace(/(mkdtemp .*)\w{6}'/u, "$1'")} ${left === UNTOUCHED ? "" : left}`);
  if (left !== UNTOUCHED) setUp();
}

async function ask(name: string, work: (path: string) => Promise<string>): Promise<void> {
  for (const path of PATHS) {
    try {
      report(name, await work(path));
    } catch (error) {
      report(name, `${String(error)} ${(error as NodeJS.ErrnoException).code}`);
    }
  }
}

async function act(name: string, work: (path: string) => Promise<void>): Promise<void> {
  await ask(name, async (path) => {
    await work(path);
    return "done";
  });
}

await ask("text", async (path) => await promises.readFile(path, "utf8") + await promises.readFile(path, { encoding: "utf8" }));
await ask("bytes", async (path) => (await promises.readFile(path)).toString("hex"));
await ask("list", async (path) => (await promises.readdir(path)).join());
await ask("entries", async (path) => (await promises.readdir(path, { withFileTypes: true })).map((entry) => `${entry.name}${entry.isFile()}`).join());
await ask("stat", async (path) => `${(await promises.stat(path)).isFile()}`);
await ask("lstat", async (path) => `${(await promises.lstat(path)).isSymbolicLink()}`);
await ask("realpath", async (path) => await promises.realpath(path));
await ask("readlink", async (path) => await promises.readlink(path));
await act("mkdtemp", async (path) => { await promises.rmdir(await promises.mkdtemp(path)); });
await act("access", async (path) => { await promises.access(path); await promises.access(path, fs.constants.X_OK); });
await act("write", async (path) => { await promises.writeFile(path, "é"); await promises.writeFile(path, Buffer.from("b"), { flag: "a" }); });
await act("append", async (path) => { await promises.appendFile(path, "x", "utf8"); });
await act("mkdir", async (path) => { await promises.mkdir(path); });
await act("mkdir -p", async (path) => { await promises.mkdir(path, { recursive: true }); });
await act("rm", async (path) => { await promises.rm(path); });
await act("rm -rf", async (path) => { await promises.rm(path, { recursive: true, force: true }); });
await act("rmdir", async (path) => { await promises.rmdir(path); });
await act("unlink", async (path) => { await promises.unlink(path); });
await act("rename", async (path) => { await promises.rename(path, "folder/empty"); });
await act("copy", async (path) => { await promises.copyFile("file", path); });
await act("symlink", async (path) => { await promises.symlink("file", path); });
await act("chmod", async (path) => { await promises.chmod(path, 0o755); });

type Finish = (error: Error | null, value: string) => void;

async function hear(name: string, start: (path: string, finish: Finish) => void): Promise<void> {
  await ask(name, async (path) => await new Promise<string>((resolve) => {
    start(path, (error, value) => { resolve(error === null ? value : `later ${String(error)}`); });
  }));
}

await hear("text", (path, finish) => { fs.readFile(path, "utf8", (error, text) => { finish(error, error ? "" : text); }); });
await hear("bytes", (path, finish) => { fs.readFile(path, (error, bytes) => { finish(error, error ? "" : bytes.toString("hex")); }); });
await hear("list", (path, finish) => { fs.readdir(path, (error, names) => { finish(error, error ? "" : names.join()); }); });
await hear("stat", (path, finish) => { fs.stat(path, (error, stats) => { finish(error, error ? "" : `${stats.isFile()}`); }); });
await hear("lstat", (path, finish) => { fs.lstat(path, (error, stats) => { finish(error, error ? "" : `${stats.isFile()}`); }); });
await hear("realpath", (path, finish) => { fs.realpath(path, (error, real) => { finish(error, error ? "" : real); }); });
await hear("write", (path, finish) => { fs.writeFile(path, "é", (error) => { finish(error, ""); }); });
await hear("write with", (path, finish) => { fs.writeFile(path, Buffer.from("b"), { flag: "wx" }, (error) => { finish(error, ""); }); });
await hear("append", (path, finish) => { fs.appendFile(path, "é", (error) => { finish(error, ""); }); });
await hear("append with", (path, finish) => { fs.appendFile(path, "é", "utf8", (error) => { finish(error, ""); }); });
await hear("access", (path, finish) => { fs.access(path, (error) => { finish(error, ""); }); });
await hear("executable", (path, finish) => { fs.access(path, fs.constants.X_OK, (error) => { finish(error, ""); }); });
await hear("chmod", (path, finish) => { fs.chmod(path, 0o755, (error) => { finish(error, ""); }); });
await hear("copy", (path, finish) => { fs.copyFile(path, "binary", (error) => { finish(error, ""); }); });
await hear("rename", (path, finish) => { fs.rename("binary", path, (error) => { finish(error, ""); }); });
await hear("mkdir", (path, finish) => { fs.mkdir(path, (error) => { finish(error, ""); }); });
await hear("mkdir -p", (path, finish) => { fs.mkdir(path, { recursive: true }, (error) => { finish(error, ""); }); });
await hear("rm", (path, finish) => { fs.rm(path, (error) => { finish(error, ""); }); });
await hear("rm -r", (path, finish) => { fs.rm(path, { recursive: true }, (error) => { finish(error, ""); }); });
await hear("rmdir", (path, finish) => { fs.rmdir(path, (error) => { finish(error, ""); }); });
await hear("unlink", (path, finish) => { fs.unlink(path, (error) => { finish(error, ""); }); });

// A bad argument is refused at once, and any other error comes on a later turn.
const late = promises.stat("missing").catch(() => { console.log("missing"); });
const soon = promises.stat("\0").catch(() => { console.log("refused"); });
await late;
await soon;

process.chdir("/");
fs.rmSync(folder, { recursive: true });
