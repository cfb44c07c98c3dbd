import { appendFile, mkdir, mkdtemp, readdir, readFile, rm, stat, unlink, writeFile } from "node:fs";
import { readFile as read } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

function tidy(folder: string): void {
  unlink(join(folder, "missing"), (error) => {
    console.log(error?.code);
    rm(folder, { recursive: true, force: true }, (failure) => { console.log("removed", failure); });
  });
}

function look(folder: string, file: string): void {
  readFile(file, (error, bytes) => {
    if (error) throw error;
    stat(file, (failure, stats) => {
      if (failure) throw failure;
      console.log(bytes.toString(), stats.size);
      readdir(folder, (last, names) => {
        if (last) throw last;
        console.log(names.join());
        tidy(folder);
      });
    });
  });
}

setImmediate(() => { console.log("immediate"); });
await read("/dev/null", "utf8");
console.log("read");
mkdtemp(join(tmpdir(), "callbacks-"), (error, folder) => {
  if (error) throw error;
  const file = join(folder, "a", "b", "notes");
  mkdir(join(folder, "a", "b"), { recursive: true }, () => {
    writeFile(file, "one", () => { appendFile(file, " two", () => { look(folder, file); }); });
  });
});
process.nextTick(() => { console.log("tick"); });
