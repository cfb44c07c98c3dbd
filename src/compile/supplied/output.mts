// The events of `process.stdout` and `process.stderr`.
import { Event } from "./event.mts";

declare function adapter_output_on_drain(descriptor: number, emit: () => void): void;
declare function adapter_output_on_error(descriptor: number, emit: (error: Error) => void): void;

class Output {
  descriptor: number;
  drain = new Event<boolean>();
  error = new Event<Error>();

  constructor(descriptor: number) {
    this.descriptor = descriptor;
  }

  onDrain(listener: () => void, once: boolean): void {
    if (this.drain.add((_: boolean) => { listener(); }, once)) adapter_output_on_drain(this.descriptor, () => { this.drain.emit(true); });
  }

  onError(listener: (error: Error) => void, once: boolean): void {
    if (!this.error.add(listener, once)) return;
    adapter_output_on_error(this.descriptor, (error: Error) => {
      if (!this.error.emit(error)) throw error;
    });
  }

  drained(): Promise<void> {
    return new Promise<void>((resolve, reject) => {
      const fail = (error: Error): void => { reject(error); };
      this.onError(fail, true);
      this.onDrain(() => {
        this.error.remove(fail);
        resolve();
      }, true);
    });
  }
}

const stdout = new Output(1);
const stderr = new Output(2);

export function onStdoutDrain(_event: string, listener: () => void): void { stdout.onDrain(listener, false); }
export function onceStdoutDrain(_event: string, listener: () => void): void { stdout.onDrain(listener, true); }
export function onStderrDrain(_event: string, listener: () => void): void { stderr.onDrain(listener, false); }
export function onceStderrDrain(_event: string, listener: () => void): void { stderr.onDrain(listener, true); }
export function onStdoutError(_event: string, listener: (error: NodeJS.ErrnoException) => void): void { stdout.onError(listener, false); }
export function onceStdoutError(_event: string, listener: (error: NodeJS.ErrnoException) => void): void { stdout.onError(listener, true); }
export function onStderrError(_event: string, listener: (error: NodeJS.ErrnoException) => void): void { stderr.onError(listener, false); }
export function onceStderrError(_event: string, listener: (error: NodeJS.ErrnoException) => void): void { stderr.onError(listener, true); }
export function stdoutDrained(_stream: NodeJS.WritableStream, _event: string): Promise<void> { return stdout.drained(); }
export function stderrDrained(_stream: NodeJS.WritableStream, _event: string): Promise<void> { return stderr.drained(); }
