// `process`'s emitter and exit code, for the sources that `procstate build` has rewritten.

declare function adapter_check_listener(listener: unknown): void;
declare function adapter_process_on(event: string, listener: unknown, flags: number): void;
declare function adapter_process_off(event: string, listener: unknown): void;
declare function adapter_process_remove_all(event: string): void;
declare function adapter_process_listener_count(event: string): number;
declare function adapter_process_emit(event: string, first: unknown, second: unknown): boolean;
declare function adapter_exit_code(): unknown;
declare function adapter_unset_exit_code(code: unknown): void;

const SIGNALS = [
  "SIGABRT", "SIGALRM", "SIGBUS", "SIGCHLD", "SIGCONT", "SIGFPE", "SIGHUP", "SIGILL", "SIGINT", "SIGIO", "SIGIOT",
  "SIGKILL", "SIGPIPE", "SIGPOLL", "SIGPROF", "SIGPWR", "SIGQUIT", "SIGSEGV", "SIGSTKFLT", "SIGSTOP", "SIGSYS",
  "SIGTERM", "SIGTRAP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGUSR1", "SIGUSR2", "SIGVTALRM", "SIGWINCH",
  "SIGXCPU", "SIGXFSZ",
] as const;
/** With those of other systems, as `NodeJS.Signals` has them. */
type Signal = (typeof SIGNALS)[number] | "SIGBREAK" | "SIGINFO" | "SIGLOST" | "SIGUNUSED";
type Origin = "uncaughtException" | "unhandledRejection";
type ExitCode = number | string | null | undefined;

/** The events whose lists the core keeps, for compiled code and packages together. */
const SHARED: string[] = ["exit", "beforeExit", "uncaughtException", "unhandledRejection"];
for (const signal of SIGNALS) SHARED.push(signal);

/** Node emits these, and nothing here could hear it. */
const UNSERVED = ["message", "disconnect", "uncaughtExceptionMonitor", "newListener", "removeListener", "worker"];

const ONCE = 1;
const PREPEND = 2;

type Listener = (first: unknown, second: unknown, third: unknown) => void;

/** A listener of an event that the core does not know. scriptc keeps an `unknown` only in a closure. */
type Registration = { event: string; is: (listener: unknown) => boolean; call: Listener; remove: () => void };

let registrations: Registration[] = [];

function registrationsOf(event: string): Registration[] {
  return registrations.filter((registration) => registration.event === event);
}

/** scriptc's runtime emits two of these events, and takes their names only as literals. */
function tellRuntime(event: string, listener: unknown, listens: boolean): void {
  // @ts-expect-error: a cast would wrap the listener, and so change its identity.
  if (event === "warning" && listens) process.on("warning", listener);
  // @ts-expect-error: as above.
  if (event === "warning" && !listens) process.off("warning", listener);
  // @ts-expect-error: as above.
  if (event === "rejectionHandled" && listens) process.on("rejectionHandled", listener);
  // @ts-expect-error: as above.
  if (event === "rejectionHandled" && !listens) process.off("rejectionHandled", listener);
}

function register(flags: number, event: string, listener: unknown): void {
  if (UNSERVED.includes(event)) throw new TypeError(`compiled code cannot listen to "${event}" by a name in a variable`);
  const is = (other: unknown): boolean => other === listener;
  let heard = listener;
  let hasFired = false;
  const remove = (): void => {
    registrations = registrations.filter((registration) => registration.is !== is);
    tellRuntime(event, heard, false);
  };
  if (flags & ONCE) {
    heard = (first: unknown, second: unknown, third: unknown): void => {
      if (hasFired) return;
      hasFired = true;
      remove();
      (listener as Listener)(first, second, third);
    };
  }
  const added: Registration = { event, is, call: heard as Listener, remove };
  registrations = flags & PREPEND ? [added, ...registrations] : [...registrations, added];
  tellRuntime(event, heard, true);
}

class Emitter {
  #maxListeners = 10;

  // As `add`, for a listener that is written in place and leaves the types of its parameters to us.
  addUntyped(flags: number, event: Signal, listener: (signal: Signal, number: number) => unknown): Emitter;
  addUntyped(flags: number, event: "exit" | "beforeExit", listener: (code: number) => unknown): Emitter;
  addUntyped(flags: number, event: "uncaughtException", listener: (error: Error, origin: Origin) => unknown): Emitter;
  addUntyped(flags: number, event: "warning", listener: (warning: Error) => unknown): Emitter;
  addUntyped(flags: number, event: string, listener: (first: unknown, second: unknown, third: unknown) => unknown): Emitter;
  addUntyped(flags: number, event: string, listener: unknown): Emitter {
    return this.add(flags, event, listener);
  }

  add(flags: number, event: string, listener: unknown): Emitter {
    adapter_check_listener(listener);
    if (SHARED.includes(event)) adapter_process_on(event, listener, flags);
    else register(flags, event, listener);
    return this;
  }

  remove(event: string, listener: unknown): Emitter {
    adapter_check_listener(listener);
    if (SHARED.includes(event)) adapter_process_off(event, listener);
    const found = registrationsOf(event).filter((registration) => registration.is(listener));
    for (const registration of found.slice(-1)) registration.remove();
    return this;
  }

  removeAllListeners(event?: string): Emitter {
    for (const shared of SHARED) {
      if (event === undefined || event === shared) adapter_process_remove_all(shared);
    }
    for (const registration of event === undefined ? registrations : registrationsOf(event)) registration.remove();
    return this;
  }

  listenerCount(event: string): number {
    return SHARED.includes(event) ? adapter_process_listener_count(event) : registrationsOf(event).length;
  }

  emit(event: string, first?: unknown, second?: unknown, third?: unknown): boolean {
    if (SHARED.includes(event)) return adapter_process_emit(event, first, second);
    const found = registrationsOf(event);
    for (const registration of found) registration.call(first, second, third);
    return found.length > 0;
  }

  getMaxListeners(): number {
    return this.#maxListeners;
  }

  setMaxListeners(count: number): Emitter {
    this.#maxListeners = count;
    return this;
  }

  get exitCode(): number | undefined {
    return adapter_exit_code() as number | undefined;
  }

  set exitCode(code: number | undefined) {
    this.setExitCode(code);
  }

  setExitCode(code: number): number;
  setExitCode(code: ExitCode): ExitCode;
  setExitCode(code: ExitCode): ExitCode {
    if (typeof code === "number") process.exitCode = code;
    else if (typeof code === "string" && code !== "" && !Number.isNaN(Number(code))) process.exitCode = Number(code);
    else adapter_unset_exit_code(code);
    return code;
  }
}

export const emitter: Emitter = new Emitter();
