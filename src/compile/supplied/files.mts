// The functions of `node:fs` that take a callback. Each has a thread do the work of its synchronous form: see `file_work.c`.
import * as fs from "node:fs";
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "./sync_files.mts";
import type { Making, Removing, Writing } from "./sync_files.mts";

declare function adapter_start_on_thread(firstCall: () => void, callback: () => void): void;
declare function adapter_empty_stats(): fs.Stats;

type Failure = NodeJS.ErrnoException | null;
type Done = (error: Failure) => void;

function attempt(work: () => void): Failure {
  try {
    work();
    return null;
  } catch (error) {
    if (error instanceof Error) return error;
    throw error;
  }
}

function complete(work: () => void, callback: Done): void {
  adapter_start_on_thread(work, () => { callback(attempt(work)); });
}

/** The callback's parameter cannot be `undefined`, so after a failure it gets `nothing`. */
function answer<Value>(nothing: Value, work: () => Value, callback: (error: Failure, value: Value) => void): void {
  let value = nothing;
  complete(() => { value = work(); }, (error: Failure) => { callback(error, value); });
}

type TextCallback = (error: Failure, text: string) => void;
type StatsCallback = (error: Failure, stats: fs.Stats) => void;

export function readBytes(path: string, callback: (error: Failure, bytes: Buffer) => void): void {
  answer<Buffer>(Buffer.alloc(0), () => fs.readFileSync(path), callback);
}

export function readText(path: string, _encoding: string | { encoding: string }, callback: TextCallback): void {
  answer<string>("", () => fs.readFileSync(path, "utf8"), callback);
}

export function readdir(path: string, callback: (error: Failure, names: string[]) => void): void {
  answer<string[]>([], () => fs.readdirSync(path), callback);
}

export function stat(path: string, callback: StatsCallback): void { answer<fs.Stats>(adapter_empty_stats(), () => fs.statSync(path), callback); }
export function lstat(path: string, callback: StatsCallback): void { answer<fs.Stats>(adapter_empty_stats(), () => fs.lstatSync(path), callback); }
export function realpath(path: string, callback: TextCallback): void { answer<string>("", () => fs.realpathSync(path), callback); }
export function mkdtemp(prefix: string, callback: TextCallback): void { answer<string>("", () => fs.mkdtempSync(prefix), callback); }

export function writeFileWith(path: string, data: string | Uint8Array, options: Writing, callback: Done): void {
  complete(() => { writeFileSync(path, data, options); }, callback);
}

export function appendFileWith(path: string, data: string | Uint8Array, options: Writing, callback: Done): void {
  complete(() => { appendFileSync(path, data, options); }, callback);
}

export function writeFile(path: string, data: string | Uint8Array, callback: Done): void { writeFileWith(path, data, {}, callback); }
export function appendFile(path: string, data: string | Uint8Array, callback: Done): void { appendFileWith(path, data, {}, callback); }
export function copyFile(from: string, to: string, callback: Done): void { complete(() => { fs.copyFileSync(from, to); }, callback); }
export function rename(from: string, to: string, callback: Done): void { complete(() => { fs.renameSync(from, to); }, callback); }
export function chmod(path: string, mode: number, callback: Done): void { complete(() => { fs.chmodSync(path, mode); }, callback); }
export function access(path: string, callback: Done): void { complete(() => { fs.accessSync(path); }, callback); }
export function accessFor(path: string, mode: number, callback: Done): void { complete(() => { fs.accessSync(path, mode); }, callback); }
export function unlink(path: string, callback: Done): void { complete(() => { fs.unlinkSync(path); }, callback); }
export function rmdir(path: string, callback: Done): void { complete(() => { fs.rmdirSync(path); }, callback); }
export function mkdirWith(path: string, options: Making, callback: Done): void { complete(() => { mkdirSync(path, options); }, callback); }
export function rmWith(path: string, options: Removing, callback: Done): void { complete(() => { rmSync(path, options); }, callback); }
export function mkdir(path: string, callback: Done): void { mkdirWith(path, {}, callback); }
export function rm(path: string, callback: Done): void { rmWith(path, {}, callback); }
