// What scriptc lacks of `os` and `process`, or where it ends the program and Node throws.
import * as path from "node:path";

declare function adapter_host_name(): string;
declare function adapter_parent_id(): number;
declare function adapter_working_folder(): string;

export function hostname(): string { return adapter_host_name(); }
export function ppid(): number { return adapter_parent_id(); }
export function cwd(): string { return adapter_working_folder(); }

export function resolve(...parts: string[]): string {
  return parts.some((part) => part.startsWith("/")) ? path.resolve(...parts) : path.resolve(cwd(), ...parts);
}

export function relative(from: string, to: string): string { return from === to ? "" : path.relative(resolve(from), resolve(to)); }

/** Node's answer for a path that ends in slashes depends on lengths in UTF-16, and scriptc's on those in bytes. */
export function basename(whole: string, ending: string): string {
  const name = path.basename(whole);
  if (ending === whole) return "";
  if (ending === "" || ending === name || ending.length > whole.length) return name;
  if (name.endsWith(ending)) return name.slice(0, name.length - ending.length);
  if (name === "") return whole;
  return ending.endsWith(name) ? whole.slice(whole.lastIndexOf(name)) : name;
}
