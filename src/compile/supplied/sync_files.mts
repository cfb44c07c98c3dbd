// The synchronous functions of `node:fs` that scriptc lacks, or whose options it lacks.
import { readFileSync } from "node:fs";

declare function adapter_file_write_text(path: string, text: string, flags: string, mode: number): void;
declare function adapter_file_write_bytes(path: string, bytes: Uint8Array, flags: string, mode: number): void;
declare function adapter_file_open(path: string, flags: string, mode: number): number;
declare function adapter_file_symlink(target: string, path: string): void;
declare function adapter_file_readlink(path: string): string;
declare function adapter_file_remove(path: string, recursive: boolean, force: boolean): void;
declare function adapter_folder_make(path: string, recursive: boolean, mode: number): void;
declare function adapter_descriptor_write(descriptor: number, text: string): number;

export type Writing = { encoding?: string; flag?: string; mode?: number };
export type Making = { recursive?: boolean; mode?: number };
export type Removing = { recursive?: boolean; force?: boolean };

function put(path: string, data: string | Uint8Array, options: Writing, flag: string): void {
  if (typeof data === "string") adapter_file_write_text(path, data, options.flag ?? flag, options.mode ?? 0o666);
  else adapter_file_write_bytes(path, data, options.flag ?? flag, options.mode ?? 0o666);
}

export function writeFileSync(path: string, data: string | Uint8Array, options: Writing = {}): void { put(path, data, options, "w"); }
export function appendFileSync(path: string, data: string | Uint8Array, options: Writing = {}): void { put(path, data, options, "a"); }
export function readText(path: string, _options: Writing): string { return readFileSync(path, "utf8"); }
export function readInput(_descriptor: number, _options: Writing): string { return readFileSync(0, "utf8"); }
export function mkdirSync(path: string, options: Making): void { adapter_folder_make(path, options.recursive === true, options.mode ?? 0o777); }
export function rmSync(path: string, options: Removing): void { adapter_file_remove(path, options.recursive === true, options.force === true); }
export function symlinkSync(target: string, path: string): void { adapter_file_symlink(target, path); }
export function readlinkSync(path: string): string { return adapter_file_readlink(path); }
export function openSync(path: string, flags: string, mode: number = 0o666): number { return adapter_file_open(path, flags, mode); }
export function writeSync(descriptor: number, text: string): number { return adapter_descriptor_write(descriptor, text); }
