// `spawnSync`, `execSync` and `execFileSync`. scriptc's own lack options, limits and checks.
import type { SpawnSyncReturns } from "node:child_process";

type Result = SpawnSyncReturns<string>;

declare function adapter_child_run(
  file: string, args: string[], stdio: string, input: Uint8Array, hasFolder: boolean, folder: string, hasVariables: boolean,
  variables: string[], timeout: number, killSignal: string, mostOutput: number, isText: boolean,
): Result;
declare function adapter_child_output_lack(result: Result, index: number): string;
declare function adapter_child_output_bytes(result: Result, index: number): Buffer;
declare function adapter_refuse_nul(text: string, name: string, isPath: boolean): void;
declare function adapter_refuse_number(name: string, range: string, value: number): void;
declare function adapter_refuse_value(code: string, message: string): void;

type Options = {
  cwd?: string;
  encoding?: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  killSignal?: string;
  maxBuffer?: number;
  stdio?: string | string[];
  timeout?: number;
};

const SHELL = "/bin/sh";

export function refuseBadCommand(file: string, args: string[]): void {
  adapter_refuse_nul(file, "file", false);
  if (file === "") adapter_refuse_value("ERR_INVALID_ARG_VALUE", "The argument 'file' cannot be empty. Received ''");
  for (let index = 0; index < args.length; index++) adapter_refuse_nul(args[index]!, `args[${index}]`, false);
}

/** Each name and then its value. */
function variablesOf(env: NodeJS.ProcessEnv): string[] {
  const variables: string[] = [];
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined) continue;
    adapter_refuse_nul(name, `options.env['${name}']`, false);
    adapter_refuse_nul(value, `options.env['${name}']`, false);
    variables.push(name, value);
  }
  return variables;
}

/** `{ ...process.env, ...added }` */
export function overOwn(added: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const all: NodeJS.ProcessEnv = { ...process.env };
  for (const [name, value] of Object.entries(added)) all[name] = value;
  return all;
}

function lettersOf(stdio: string | string[]): string {
  const modes: string[] = typeof stdio === "string" ? [stdio, stdio, stdio] : stdio;
  let letters = "";
  for (const mode of modes) letters += mode === "inherit" ? "i" : mode === "ignore" ? "n" : "p";
  return letters;
}

export function spawn(file: string, args: string[], options: Options = {}): Result {
  const { cwd, env } = options;
  const input = options.input ?? "";
  const timeout = options.timeout ?? 0;
  const maxBuffer = options.maxBuffer ?? 1024 * 1024;
  refuseBadCommand(file, args);
  adapter_refuse_nul(cwd ?? "", "options.cwd", true);
  const variables: string[] = env === undefined ? [] : variablesOf(env);
  if (!Number.isInteger(timeout) || timeout < 0) adapter_refuse_number("timeout", "an unsigned integer", timeout);
  if (!(maxBuffer >= 0)) adapter_refuse_number("options.maxBuffer", "a positive number", maxBuffer);
  const bytes: Uint8Array = typeof input === "string" ? Buffer.from(input) : input;
  return adapter_child_run(
    file, args, lettersOf(options.stdio ?? "pipe"), bytes, cwd !== undefined, cwd ?? "", env !== undefined, variables, timeout,
    options.killSignal ?? "SIGTERM", maxBuffer, options.encoding !== undefined,
  );
}

export function spawnAlone(file: string, options: Options = {}): Result { return spawn(file, [], options); }

/** scriptc would throw a narrowed union as the union. */
function fail(error: Error): void { throw error; }

function succeeded(result: Result, command: string, options: Options): Result {
  const errors = adapter_child_output_bytes(result, 2);
  if (options.stdio === undefined && errors.length > 0) process.stderr.write(errors);
  const error = result.error;
  if (error !== undefined) fail(error);
  if (result.status !== 0) throw new Error(`Command failed: ${command}${errors.length > 0 ? `\n${errors.toString()}` : ""}`);
  return result;
}

function runFile(file: string, args: string[], options: Options): Result {
  return succeeded(spawn(file, args, options), [file, ...args].join(" "), options);
}

function runCommand(command: string, options: Options): Result {
  adapter_refuse_nul(command, "command", false);
  refuseBadCommand(command, []);
  return succeeded(spawn(SHELL, ["-c", command], options), command, options);
}

export function execText(command: string, options: Options): string { return runCommand(command, options).stdout; }
export function execBytes(command: string, options: Options = {}): Buffer { return adapter_child_output_bytes(runCommand(command, options), 1); }
export function execFileText(file: string, args: string[], options: Options): string { return runFile(file, args, options).stdout; }
export function execFileBytes(file: string, args: string[], options: Options = {}): Buffer { return adapter_child_output_bytes(runFile(file, args, options), 1); }
export function execFileAloneText(file: string, options: Options): string { return execFileText(file, [], options); }
export function execFileAloneBytes(file: string, options: Options = {}): Buffer { return execFileBytes(file, [], options); }

// Whatever its type says, output 1 or 2 is undefined if the child did not start, and null if it had no pipe.

/** `member` is what the program reads from the output, if anything. */
export function bytes(result: Result, index: number, member: string): Buffer {
  const lack = adapter_child_output_lack(result, index);
  if (lack !== "" && member !== "") throw new TypeError(`Cannot read properties of ${lack} (reading '${member}')`);
  return adapter_child_output_bytes(result, index);
}

export function text(result: Result, index: number, member: string): string { return bytes(result, index, member).toString(); }

export function textIfAny(result: Result, index: number): string | null | undefined {
  const lack = adapter_child_output_lack(result, index);
  if (lack === "undefined") return undefined;
  return lack === "null" ? null : text(result, index, "");
}
