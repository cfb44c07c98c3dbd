// The functions of `node:fs/promises`. Each does its work at once, unless that could wait, and settles on a later turn.
import * as fs from "node:fs";
import { isSlow, slowBytes, slowText, startRead, startWrite } from "./slow_files.mts";
import { isAboutArgument, make, put, readlinkSync, remove, symlinkSync } from "./sync_files.mts";
import type { Making, Removing, Writing } from "./sync_files.mts";

declare function adapter_call_later(callback: () => void): void;
declare function adapter_folder_make_temporary(prefix: string, isAsync: boolean): string;
declare function adapter_refuse_nul(text: string, name: string, isPath: boolean): void;
declare function adapter_file_real_path(path: string): string;

function fail(error: unknown, reject: (reason: Error) => void): void {
  if (!(error instanceof Error)) return;
  const reason: Error = error;
  if (isAboutArgument(reason)) reject(reason);
  else adapter_call_later(() => { reject(reason); });
}

function answer<Value>(work: () => Value): Promise<Value> {
  return new Promise<Value>((resolve, reject) => {
    try {
      const value = work();
      adapter_call_later(() => { resolve(value); });
    } catch (error) {
      fail(error, (reason: Error) => { reject(reason); });
    }
  });
}

function complete(work: () => void): Promise<void> {
  return new Promise<void>((resolve, reject) => {
    try {
      work();
      adapter_call_later(() => { resolve(); });
    } catch (error) {
      fail(error, (reason: Error) => { reject(reason); });
    }
  });
}

function slowly<Value>(start: (callback: () => void) => void, result: () => Value): Promise<Value> {
  return new Promise<Value>((resolve, reject) => {
    try {
      start(() => {
        try {
          resolve(result());
        } catch (error) {
          if (error instanceof Error) reject(error);
        }
      });
    } catch (error) {
      fail(error, (reason: Error) => { reject(reason); });
    }
  });
}

function read<Value>(path: string, now: () => Value, later: () => Value): Promise<Value> {
  return isSlow(path) ? slowly<Value>((callback: () => void) => { startRead(path, callback); }, later) : answer<Value>(now);
}

async function writeSlowly(path: string, data: string | Uint8Array, options: Writing, flag: string): Promise<void> {
  await slowly<Buffer>((callback: () => void) => { startWrite(path, data, options, flag, callback); }, slowBytes);
}

function write(path: string, data: string | Uint8Array, options: Writing, flag: string): Promise<void> {
  return isSlow(path) ? writeSlowly(path, data, options, flag) : complete(() => { put(path, data, options, flag); });
}

export function readBytes(path: string): Promise<Buffer> { return read<Buffer>(path, () => fs.readFileSync(path), slowBytes); }

export function readText(path: string, _encoding: string | { encoding: string }): Promise<string> {
  return read<string>(path, () => fs.readFileSync(path, "utf8"), slowText);
}

export function readdir(path: string): Promise<string[]> { return answer<string[]>(() => fs.readdirSync(path)); }
export function stat(path: string): Promise<fs.Stats> { return answer<fs.Stats>(() => fs.statSync(path)); }
export function lstat(path: string): Promise<fs.Stats> { return answer<fs.Stats>(() => fs.lstatSync(path)); }
export function realpath(path: string): Promise<string> { return answer<string>(() => adapter_file_real_path(path)); }
export function mkdtemp(prefix: string): Promise<string> { return answer<string>(() => adapter_folder_make_temporary(prefix, true)); }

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
  return write(path, data, options, "w");
}

export function appendFile(path: string, data: string | Uint8Array, options: Writing = {}): Promise<void> {
  return write(path, data, options, "a");
}

export function access(path: string, mode: number = 0): Promise<void> { return complete(() => { fs.accessSync(path, mode); }); }
export function chmod(path: string, mode: number): Promise<void> { return complete(() => { fs.chmodSync(path, mode); }); }
export function copyFile(from: string, to: string): Promise<void> { return complete(() => { fs.copyFileSync(from, to); }); }
export function rename(from: string, to: string): Promise<void> { return complete(() => { fs.renameSync(from, to); }); }
export function symlink(target: string, path: string): Promise<void> { return complete(() => { symlinkSync(target, path); }); }
export function mkdir(path: string, options: Making = {}): Promise<void> { return complete(() => { make(path, options, true); }); }
export function rm(path: string, options: Removing = {}): Promise<void> { return complete(() => { remove(path, options, true); }); }
export function rmdir(path: string): Promise<void> { return complete(() => { fs.rmdirSync(path); }); }
export function unlink(path: string): Promise<void> { return complete(() => { fs.unlinkSync(path); }); }
