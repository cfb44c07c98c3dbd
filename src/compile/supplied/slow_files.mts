// Reads and writes a FIFO or a device without holding up the loop. In its callback, `slowBytes` or `slowText` gives the result, or throws.
import type { Writing } from "./sync_files.mts";

declare function adapter_file_is_slow(path: string): boolean;
declare function adapter_slow_read(path: string, callback: () => void): void;
declare function adapter_slow_write(path: string, bytes: Uint8Array, flags: string, mode: number, callback: () => void): void;
declare function adapter_slow_bytes(): Buffer;
declare function adapter_slow_text(): string;

export function isSlow(path: string): boolean { return adapter_file_is_slow(path); }
export function startRead(path: string, callback: () => void): void { adapter_slow_read(path, callback); }
export function slowBytes(): Buffer { return adapter_slow_bytes(); }
export function slowText(): string { return adapter_slow_text(); }

export function startWrite(path: string, data: string | Uint8Array, options: Writing, flag: string, callback: () => void): void {
  if (typeof data === "string") adapter_slow_write(path, Buffer.from(data), options.flag ?? flag, options.mode ?? 0o666, callback);
  else adapter_slow_write(path, data, options.flag ?? flag, options.mode ?? 0o666, callback);
}
