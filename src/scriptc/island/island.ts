// Written by `procstate init`: `#island` as scriptc compiles it, and its types.

/** What can cross to the island. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

declare function procstateCallSync(
  specifier: string,
  name: string,
  args: string,
  take: (result: string) => void,
): void;
declare function procstateCall(specifier: string, name: string, args: string): void;

/** Calls the export `name` of a Node module and returns its result, or throws its error. */
export function callSync(specifier: string, name: string, ...args: Json[]): unknown;
/** TypeScript does not count an interface as `Json`, however plain it is. */
export function callSync(specifier: string, name: string, ...args: any[]): unknown;
export function callSync(specifier: string, name: string, ...args: Json[]): unknown {
  let json = "null";
  procstateCallSync(specifier, name, JSON.stringify(args), (result: string) => {
    json = result;
  });
  return JSON.parse(json);
}

/** Makes the same call at once, and returns a promise of the awaited result. */
export function call(specifier: string, name: string, ...args: Json[]): Promise<unknown>;
/** TypeScript does not count an interface as `Json`, however plain it is. */
export function call(specifier: string, name: string, ...args: any[]): Promise<unknown>;
export function call(specifier: string, name: string, ...args: Json[]): Promise<unknown> {
  // procstate settles the promise whose executor makes this call.
  return new Promise<unknown>(() => {
    procstateCall(specifier, name, JSON.stringify(args));
  });
}
