// Each end of a FIFO waits for the other, so neither call may hold up the loop.
import { execFileSync } from "node:child_process";
import { appendFile as appendWithCallback, mkdtempSync, readFile as readWithCallback, rmSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";

const folder = mkdtempSync(join(tmpdir(), "fifo-"));
const fifo = join(folder, "fifo");
execFileSync("mkfifo", [fifo]);

const reading = readFile(fifo, "utf8");
await setImmediate();
console.log("the loop goes on");
await writeFile(fifo, "grüße");
console.log(await reading);

const writing = writeFile(fifo, Buffer.alloc(300000));
console.log((await readFile(fifo)).length);
await writing;

try {
  await writeFile("/dev/full", "text");
} catch (error) {
  if (error instanceof Error) console.log(error.message);
}

appendWithCallback(fifo, "with callbacks", (error) => {
  if (error) throw error;
});
readWithCallback(fifo, "utf8", (error, text) => {
  if (error) throw error;
  console.log(text);
  rmSync(folder, { recursive: true });
});
