// The functions of `node:fs/promises`. Each has a thread do the work of its synchronous form: see `file_work.c`.
import * as fs from "node:fs";
import { appendFileSync, mkdirSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from "./sync_files.mts";
import type { Making, Removing, Writing } from "./sync_files.mts";

declare function adapter_start_on_thread(firstCall: () => void, callback: () => void): void;
declare function adapter_refuse_nul(text: string, name: string, isPath: boolean): void;
declare function adapter_file_real_path(path: string): string;

function onThread(fulfil: () => void, reject: (reason: Error) => void): void {
  adapter_start_on_thread(fulfil, () => {
    try {
      fulfil();
    } catch (error) {
      if (error instanceof Error) reject(error);
    }
  });
}

function answer<Value>(work: () => Value): Promise<Value> {
  return new Promise<Value>((resolve, reject) => { onThread(() => { resolve(work()); }, (reason: Error) => { reject(reason); }); });
}

function complete(work: () => void): Promise<void> {
  return new Promise<void>((resolve, reject) => { onThread(() => { work(); resolve(); }, (reason: Error) => { reject(reason); }); });
}

export function readBytes(path: string): Promise<Buffer> { return answer<Buffer>(() => fs.readFileSync(path)); }

export function readText(path: string, _encoding: string | { encoding: string }): Promise<string> {
  return answer<string>(() => fs.readFileSync(path, "utf8"));
}

export function readdir(path: string): Promise<string[]> { return answer<string[]>(() => fs.readdirSync(path)); }
export function stat(path: string): Promise<fs.Stats> { return answer<fs.Stats>(() => fs.statSync(path)); }
export function lstat(path: string): Promise<fs.Stats> { return answer<fs.Stats>(() => fs.lstatSync(path)); }
export function realpath(path: string): Promise<string> { return answer<string>(() => adapter_file_real_path(path)); }
export function mkdtemp(prefix: string): Promise<string> { return answer<string>(() => fs.mkdtempSync(prefix)); }

export function readlink(path: string): Promise<string> {
  return answer<string>(() => {
    adapter_refuse_nul(path, "oldPath", true);
    return readlinkSync(path);
  });
}

export function readEntries(path: string, _options: { withFileTypes: boolean }): Promise<fs.Dirent[]> {
  return answer<fs.Dirent[]>(() => fs.readdirSync(path, { withFileTypes: true }));
}

export function writeFile(path: string, data: string | Uint8Array, options: Writing = {}): Promise<void> {
  return complete(() => { writeFileSync(path, data, options); });
}

export function appendFile(path: string, data: string | Uint8Array, options: Writing = {}): Promise<void> {
  return complete(() => { appendFileSync(path, data, options); });
}

export function access(path: string, mode: number = 0): Promise<void> { return complete(() => { fs.accessSync(path, mode); }); }
export function chmod(path: string, mode: number): Promise<void> { return complete(() => { fs.chmodSync(path, mode); }); }
export function copyFile(from: string, to: string): Promise<void> { return complete(() => { fs.copyFileSync(from, to); }); }
export function rename(from: string, to: string): Promise<void> { return complete(() => { fs.renameSync(from, to); }); }
export function symlink(target: string, path: string): Promise<void> { return complete(() => { symlinkSync(target, path); }); }
export function mkdir(path: string, options: Making = {}): Promise<void> { return complete(() => { mkdirSync(path, options); }); }
export function rm(path: string, options: Removing = {}): Promise<void> { return complete(() => { rmSync(path, options); }); }
export function rmdir(path: string): Promise<void> { return complete(() => { fs.rmdirSync(path); }); }
export function unlink(path: string): Promise<void> { return complete(() => { fs.unlinkSync(path); }); }
