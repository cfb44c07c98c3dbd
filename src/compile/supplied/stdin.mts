// The events and methods of `process.stdin`.
import { StringDecoder } from "node:string_decoder";
import { Event } from "./event.mts";

declare function adapter_stdin_on_close(emit: () => void): void;
declare function adapter_stdin_set_flowing(flowing: boolean): void;

interface Reader {
  listener: (chunk: Buffer) => void;
  once: boolean;
  /** The number of the last chunk that it needs no more. */
  heard: number;
}

const close = new Event<boolean>();
const decoder = new StringDecoder("utf8");
const readers: Reader[] = [];
let chunk: Buffer = Buffer.alloc(0);
let chunks = 0;
let isText = false;
let isReading = false;
let awaitsEnd = false;

function arrive(bytes: Buffer): void {
  chunk = bytes;
  chunks++;
}

function tell(told: Reader[]): void {
  if (chunk.length === 0) return;
  for (const reader of told) {
    if (reader.heard === chunks) continue;
    reader.heard = chunks;
    if (reader.once) readers.splice(readers.indexOf(reader), 1);
    reader.listener(chunk);
  }
}

function flushAtEnd(): void {
  if (awaitsEnd) return;
  awaitsEnd = true;
  process.stdin.on("end", () => {
    arrive(Buffer.from(decoder.end()));
    tell(readers.slice());
  });
}

/** Each has a listener of its own on the stream, which gives it its place among those of readline and of packages. */
function takePlace(reader: Reader): void {
  // An earlier one may have lost its place to a chunk with no whole character.
  const tellUpToIt = (): void => { tell(readers.slice(0, readers.indexOf(reader) + 1)); };
  if (!reader.once) {
    process.stdin.on("data", (_: Buffer) => { tellUpToIt(); });
    return;
  }
  process.stdin.once("data", (_: Buffer) => {
    tellUpToIt();
    if (readers.includes(reader)) takePlace(reader);
  });
}

function addData(listener: (chunk: Buffer) => void, once: boolean): void {
  flushAtEnd();
  // Once it is text, a chunk ends only between characters.
  if (!isReading) process.stdin.on("data", (bytes: Buffer) => { arrive(isText ? Buffer.from(decoder.write(bytes)) : bytes); });
  isReading = true;
  const reader: Reader = { listener, once, heard: chunks };
  readers.push(reader);
  takePlace(reader);
}

export function setEncoding(_encoding: string): void { isText = true; }
export function pause(): void { adapter_stdin_set_flowing(false); }
export function resume(): void { adapter_stdin_set_flowing(true); }
export function onBytes(_event: string, listener: (chunk: Buffer) => void): void { addData(listener, false); }
export function onceBytes(_event: string, listener: (chunk: Buffer) => void): void { addData(listener, true); }
export function onText(_event: string, listener: (chunk: string) => void): void { addData((chunk: Buffer) => { listener(chunk.toString()); }, false); }
export function onceText(_event: string, listener: (chunk: string) => void): void { addData((chunk: Buffer) => { listener(chunk.toString()); }, true); }

export function onEnd(_event: string, listener: () => void): void {
  flushAtEnd();
  process.stdin.on("end", () => { listener(); });
}

export function onClose(_event: string, listener: () => void): void {
  if (close.add((_: boolean) => { listener(); }, true)) adapter_stdin_on_close(() => { close.emit(true); });
}

export function onError(_event: string, listener: (error: NodeJS.ErrnoException) => void): void {
  process.stdin.on("error", (error: Error) => { listener(error); });
}
