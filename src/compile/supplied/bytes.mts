// Buffers, where scriptc's own take odd input in another way than Node.
import { randomBytes } from "node:crypto";

declare function adapter_refuse_number(name: string, range: string, value: number): void;

/** Node reads only the low byte of each unit of the text, and base64 only up to its first `=`. */
export function fromBase64(text: string, _encoding: string): Buffer {
  const letters = Buffer.from(text, "latin1");
  const padding = letters.indexOf(0x3d);
  return Buffer.from(letters.toString("latin1", 0, padding < 0 ? letters.length : padding), "base64");
}

export function fromHex(text: string, _encoding: string): Buffer {
  return Buffer.from(Buffer.from(text, "latin1").toString("latin1"), "hex");
}

function checked(size: number, most: number): number {
  if (!(size >= 0 && size <= most)) adapter_refuse_number("size", `>= 0 && <= ${most}`, size);
  return size;
}

export function alloc(size: number): Buffer { return Buffer.alloc(checked(size, Number.MAX_SAFE_INTEGER)); }
export function random(size: number): Buffer { return randomBytes(checked(size, 2 ** 31 - 1)); }
