// What scriptc lacks of a child process. Its own `on` must be a statement, with a listener that returns nothing.
import type { ChildProcess } from "node:child_process";
import type { Readable } from "node:stream";

declare function adapter_child_on_spawn(child: ChildProcess, listener: () => void): void;
declare function adapter_child_signal(child: ChildProcess): string;
declare function adapter_child_ref(child: ChildProcess): void;
declare function adapter_child_stream_destroy(stream: Readable): void;

type EndListener = (code: number | null, signal: NodeJS.Signals | null) => void;

export function onExit<Child extends ChildProcess>(child: Child, _event: string, listener: EndListener): Child {
  const plain: ChildProcess = child;
  plain.on("exit", listener);
  return child;
}

export function onClose<Child extends ChildProcess>(child: Child, _event: string, listener: EndListener): Child {
  const plain: ChildProcess = child;
  plain.on("close", listener);
  return child;
}

export function onError<Child extends ChildProcess>(child: Child, _event: string, listener: (error: Error) => void): Child {
  const plain: ChildProcess = child;
  plain.on("error", listener);
  return child;
}

export function onSpawn<Child extends ChildProcess>(child: Child, _event: string, listener: () => void): Child {
  adapter_child_on_spawn(child, listener);
  return child;
}

export function withTimeout<Child extends ChildProcess>(child: Child, timeout: number | undefined, signal: NodeJS.Signals | undefined): Child {
  const plain: ChildProcess = child;
  if (timeout === undefined || timeout <= 0 || plain.pid === undefined) return child;
  const timer = setTimeout(() => { plain.kill(signal ?? "SIGTERM"); }, timeout);
  plain.on("exit", () => { clearTimeout(timer); });
  return child;
}

export function kill(child: ChildProcess, signal: NodeJS.Signals | number | undefined): boolean {
  if (typeof signal === "number") return child.kill(signal);
  return child.kill(signal ?? "SIGTERM");
}

export function killProcess(pid: number | undefined, signal: string | number | undefined): boolean {
  if (pid === undefined) throw new TypeError('The "pid" argument must be of type number. Received undefined');
  if (typeof signal === "number") return process.kill(pid, signal);
  return process.kill(pid, signal ?? "SIGTERM");
}

export function signalCode(child: ChildProcess): NodeJS.Signals | null {
  const name = adapter_child_signal(child);
  return name === "" ? null : (name as NodeJS.Signals);
}

export function ref(child: ChildProcess): void {
  adapter_child_ref(child);
}

export function destroy(stream: Readable): void {
  adapter_child_stream_destroy(stream);
}
