// The events and methods of `process.stdin`.
import { StringDecoder } from "node:string_decoder";
import { Event } from "./event.mts";

declare function adapter_stdin_on_close(emit: () => void): void;
declare function adapter_stdin_set_flowing(flowing: boolean): void;

const data = new Event<Buffer>();
const end = new Event<boolean>();
const close = new Event<boolean>();
const decoder = new StringDecoder("utf8");
let isText = false;

/** Once it is text, a chunk ends only between characters. */
function emitText(text: string): void {
  if (text !== "") data.emit(Buffer.from(text));
}

function listenToEnd(): void {
  if (end.hasStarted) return;
  end.hasStarted = true;
  process.stdin.on("end", () => {
    emitText(decoder.end());
    end.emit(true);
  });
}

function addData(listener: (chunk: Buffer) => void, once: boolean): void {
  listenToEnd();
  if (!data.add(listener, once)) return;
  process.stdin.on("data", (chunk: Buffer) => {
    if (isText) emitText(decoder.write(chunk));
    else data.emit(chunk);
  });
}

function addEnd(listener: () => void, once: boolean): void {
  listenToEnd();
  end.add((_: boolean) => { listener(); }, once);
}

export function setEncoding(_encoding: string): void { isText = true; }
export function pause(): void { adapter_stdin_set_flowing(false); }
export function resume(): void { adapter_stdin_set_flowing(true); }
export function onBytes(_event: string, listener: (chunk: Buffer) => void): void { addData(listener, false); }
export function onceBytes(_event: string, listener: (chunk: Buffer) => void): void { addData(listener, true); }
export function onText(_event: string, listener: (chunk: string) => void): void { addData((chunk: Buffer) => { listener(chunk.toString()); }, false); }
export function onceText(_event: string, listener: (chunk: string) => void): void { addData((chunk: Buffer) => { listener(chunk.toString()); }, true); }
export function onEnd(_event: string, listener: () => void): void { addEnd(listener, true); }

export function onClose(_event: string, listener: () => void): void {
  if (close.add((_: boolean) => { listener(); }, true)) adapter_stdin_on_close(() => { close.emit(true); });
}

export function onError(_event: string, listener: (error: NodeJS.ErrnoException) => void): void {
  process.stdin.on("error", (error: Error) => { listener(error); });
}
