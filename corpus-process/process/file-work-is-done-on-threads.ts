import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";

const folder = mkdtempSync(join(tmpdir(), "threads-"));
const file = join(folder, "file");
const fifo = join(folder, "fifo");

// Opening a file and using it are two trips, with the rest of this turn between them.
writeFileSync(file, "old");
const reading = readFile(file, "utf8");
writeFileSync(file, "new");
console.log(await reading);
const bytes = Buffer.from("abc");
const writing = writeFile(file, bytes);
console.log(readFileSync(file, "utf8") === "abc");
await writing;

let turns = 0;
const counted = readFile(file).then(() => { console.log(turns); });
for (; turns < 2; turns++) await setImmediate();
await counted;

// Any operation may wait for as long as the system likes, and others go on beside it.
execFileSync("mkfifo", [fifo]);
const copying = copyFile(fifo, join(folder, "copy")).catch(() => {});
console.log(await readFile(file, "utf8"));
await writeFile(fifo, "");
await copying;

mkdirSync(join(folder, "before"));
process.chdir(join(folder, "before"));
console.log(basename(process.cwd()));
renameSync(join(folder, "before"), join(folder, "after"));
console.log(basename(process.cwd()));
rmSync(folder, { recursive: true });
