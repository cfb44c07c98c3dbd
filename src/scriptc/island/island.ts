// Written by `procstate init`: `#island` as scriptc compiles it, and its types.

/** What can cross to the island. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

declare function procstate_island_call_sync(specifier: string, name: string, args: string): unknown;
declare function procstate_island_call(specifier: string, name: string, args: string): Promise<unknown>;

/** Calls the export `name` of a Node module and returns its result, or throws its error. */
export function callSync(specifier: string, name: string, ...args: Json[]): unknown;
/** TypeScript does not count an interface as `Json`, however plain it is. */
export function callSync(specifier: string, name: string, ...args: any[]): unknown;
/** A type argument is a cast of the result. */
export function callSync<Result>(specifier: string, name: string, ...args: any[]): Result;
export function callSync(specifier: string, name: string, ...args: Json[]): unknown {
  return procstate_island_call_sync(specifier, name, JSON.stringify(args));
}

/** Makes the same call at once, and returns a promise of the awaited result. */
export function call(specifier: string, name: string, ...args: Json[]): Promise<unknown>;
/** TypeScript does not count an interface as `Json`, however plain it is. */
export function call(specifier: string, name: string, ...args: any[]): Promise<unknown>;
/** A type argument is a cast of the result. */
export function call<Result>(specifier: string, name: string, ...args: any[]): Promise<Result>;
export function call(specifier: string, name: string, ...args: Json[]): Promise<unknown> {
  return procstate_island_call(specifier, name, JSON.stringify(args));
}
