// The functions of `node:fs` that take a callback. Each does its work at once, unless that could wait, and calls back on a later turn.
import * as fs from "node:fs";
import { isSlow, slowBytes, slowText, startRead, startWrite } from "./slow_files.mts";
import { isAboutArgument, make, put, remove } from "./sync_files.mts";
import type { Making, Removing, Writing } from "./sync_files.mts";

declare function adapter_call_later(callback: () => void): void;

type Failure = NodeJS.ErrnoException | null;
type Done = (error: Failure) => void;

function attempt(work: () => void): Failure {
  try {
    work();
    return null;
  } catch (error) {
    if (error instanceof Error && !isAboutArgument(error)) return error;
    throw error;
  }
}

function complete(work: () => void, callback: Done): void {
  const error = attempt(work);
  adapter_call_later(() => { callback(error); });
}

/** The callback's parameter cannot be `undefined`, so after a failure it gets `nothing`. */
function answer<Value>(nothing: Value, work: () => Value, callback: (error: Failure, value: Value) => void): void {
  let value = nothing;
  complete(() => { value = work(); }, (error: Failure) => { callback(error, value); });
}

function slowly(start: (ended: () => void) => void, finish: () => void, callback: Done): void {
  const error = attempt(() => { start(() => { callback(attempt(finish)); }); });
  if (error !== null) adapter_call_later(() => { callback(error); });
}

function read<Value>(path: string, nothing: Value, now: () => Value, later: () => Value, callback: (error: Failure, value: Value) => void): void {
  let value = nothing;
  if (isSlow(path)) slowly((ended: () => void) => { startRead(path, ended); }, () => { value = later(); }, (error: Failure) => { callback(error, value); });
  else answer<Value>(nothing, now, callback);
}

function write(path: string, data: string | Uint8Array, options: Writing, flag: string, callback: Done): void {
  if (isSlow(path)) slowly((ended: () => void) => { startWrite(path, data, options, flag, ended); }, () => { slowBytes(); }, callback);
  else complete(() => { put(path, data, options, flag); }, callback);
}

type TextCallback = (error: Failure, text: string) => void;
type StatsCallback = (error: Failure, stats: fs.Stats) => void;

export function readBytes(path: string, callback: (error: Failure, bytes: Buffer) => void): void {
  read<Buffer>(path, Buffer.alloc(0), () => fs.readFileSync(path), slowBytes, callback);
}

export function readText(path: string, _encoding: string | { encoding: string }, callback: TextCallback): void {
  read<string>(path, "", () => fs.readFileSync(path, "utf8"), slowText, callback);
}

export function readdir(path: string, callback: (error: Failure, names: string[]) => void): void {
  answer<string[]>([], () => fs.readdirSync(path), callback);
}

export function stat(path: string, callback: StatsCallback): void { answer<fs.Stats>(fs.statSync("/"), () => fs.statSync(path), callback); }
export function lstat(path: string, callback: StatsCallback): void { answer<fs.Stats>(fs.statSync("/"), () => fs.lstatSync(path), callback); }
export function realpath(path: string, callback: TextCallback): void { answer<string>("", () => fs.realpathSync(path), callback); }
export function mkdtemp(prefix: string, callback: TextCallback): void { answer<string>("", () => fs.mkdtempSync(prefix), callback); }

export function writeFileWith(path: string, data: string | Uint8Array, options: Writing, callback: Done): void {
  write(path, data, options, "w", callback);
}

export function appendFileWith(path: string, data: string | Uint8Array, options: Writing, callback: Done): void {
  write(path, data, options, "a", callback);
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
export function mkdirWith(path: string, options: Making, callback: Done): void { complete(() => { make(path, options, true); }, callback); }
export function rmWith(path: string, options: Removing, callback: Done): void { complete(() => { remove(path, options, true); }, callback); }
export function mkdir(path: string, callback: Done): void { mkdirWith(path, {}, callback); }
export function rm(path: string, callback: Done): void { rmWith(path, {}, callback); }
