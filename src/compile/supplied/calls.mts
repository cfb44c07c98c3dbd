// `@scriptc/node`, and the type arguments of calls by name. What a call means is in `forModule` of
// bootstrap-js/island_calls.cjs, whose steps these are.

declare function procstate_island_call_sync(specifier: string, name: string, args: string): unknown;
declare function procstate_island_call(specifier: string, name: string, args: string): Promise<unknown>;
declare function adapter_follow<Result>(source: Promise<unknown>, promise: Promise<Result>, fulfil: (value: unknown) => void): void;

const RELAY = "procstate:relay";

/** Calls the export `name` of a Node module and returns its result, or throws its error. */
export declare function callSync(specifier: string, name: string, ...args: unknown[]): unknown;
export declare function callSync<Result>(specifier: string, name: string, ...args: unknown[]): Result;

/** Makes the same call at once, and returns a promise of the awaited result. */
export declare function call(specifier: string, name: string, ...args: unknown[]): Promise<unknown>;
export declare function call<Result>(specifier: string, name: string, ...args: unknown[]): Promise<Result>;

export function pack(value: unknown): string {
  return value === undefined ? "[]" : `[${JSON.stringify(value)}]`;
}

function unpack(parcel: unknown): unknown {
  return Array.isArray(parcel) && parcel.length > 0 ? parcel[0] : undefined;
}

function request(folder: string, specifier: string, name: string, parcels: string[]): string {
  return `[${[JSON.stringify(folder), JSON.stringify(specifier), JSON.stringify(name), ...parcels].join(",")}]`;
}

export function nowFrom(folder: string, specifier: string, name: string, ...parcels: string[]): unknown {
  return unpack(procstate_island_call_sync(RELAY, "callSync", request(folder, specifier, name, parcels)));
}

export async function laterFrom(folder: string, specifier: string, name: string, ...parcels: string[]): Promise<unknown> {
  return unpack(await procstate_island_call(RELAY, "call", request(folder, specifier, name, parcels)));
}

/** The same promise with a type, settled in the same job. */
export function promiseOf<Result>(source: Promise<unknown>): Promise<Result> {
  let fulfil = (_value: unknown): void => {};
  const promise = new Promise<Result>((resolve) => {
    fulfil = (value: unknown): void => { resolve(value as Result); };
  });
  adapter_follow(source, promise, fulfil);
  return promise;
}
