// The functions of `node:fs` that take a callback. Each does its work at once, and calls back on a later turn.
import * as fs from "node:fs";

declare function adapter_call_later(callback: () => void): void;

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
  const error = attempt(work);
  adapter_call_later(() => { callback(error); });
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

export function stat(path: string, callback: StatsCallback): void { answer<fs.Stats>(fs.statSync("/"), () => fs.statSync(path), callback); }
export function lstat(path: string, callback: StatsCallback): void { answer<fs.Stats>(fs.statSync("/"), () => fs.lstatSync(path), callback); }
export function realpath(path: string, callback: TextCallback): void { answer<string>("", () => fs.realpathSync(path), callback); }
export function mkdtemp(prefix: string, callback: TextCallback): void { answer<string>("", () => fs.mkdtempSync(prefix), callback); }

export function writeText(path: string, text: string, callback: Done): void { complete(() => { fs.writeFileSync(path, text); }, callback); }
export function writeBytes(path: string, bytes: Uint8Array, callback: Done): void { complete(() => { fs.writeFileSync(path, bytes); }, callback); }
export function writeTextAs(path: string, text: string, _encoding: string, callback: Done): void { writeText(path, text, callback); }
export function appendText(path: string, text: string, callback: Done): void { complete(() => { fs.appendFileSync(path, text); }, callback); }
export function appendTextAs(path: string, text: string, _encoding: string, callback: Done): void { appendText(path, text, callback); }
export function copyFile(from: string, to: string, callback: Done): void { complete(() => { fs.copyFileSync(from, to); }, callback); }
export function chmod(path: string, mode: number, callback: Done): void { complete(() => { fs.chmodSync(path, mode); }, callback); }
export function access(path: string, callback: Done): void { complete(() => { fs.accessSync(path); }, callback); }
export function accessFor(path: string, mode: number, callback: Done): void { complete(() => { fs.accessSync(path, mode); }, callback); }
export function unlink(path: string, callback: Done): void { complete(() => { fs.unlinkSync(path); }, callback); }
export function rmdir(path: string, callback: Done): void { complete(() => { fs.rmdirSync(path); }, callback); }
export function mkdir(path: string, callback: Done): void { complete(() => { fs.mkdirSync(path); }, callback); }
export function rm(path: string, callback: Done): void { complete(() => { fs.rmSync(path); }, callback); }

export function mkdirWith(path: string, options: { recursive?: boolean }, callback: Done): void {
  if (options.recursive === true) complete(() => { fs.mkdirSync(path, { recursive: true }); }, callback);
  else mkdir(path, callback);
}

export function rmWith(path: string, options: { recursive?: boolean; force?: boolean }, callback: Done): void {
  const force = options.force === true;
  complete(() => {
    if (options.recursive === true && force) fs.rmSync(path, { recursive: true, force: true });
    else if (options.recursive === true) fs.rmSync(path, { recursive: true });
    else if (force) fs.rmSync(path, { force: true });
    else fs.rmSync(path);
  }, callback);
}
