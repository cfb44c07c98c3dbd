/** The value of a JavaScript expression. */
export function js(source: string): any;
/** Prints as `console.log` does. */
export function show(...values: any[]): void;
export function later(value: any): Promise<any>;
export function bytesOf(value: any): Uint8Array;
export const loadedAs: string;
export const awaited: string;
export class Shelf {
  names(): Generator<string>;
  add(...names: string[]): number;
  tags: Set<string>;
  counts: Map<string, number>;
  made: Date;
  failure: Error;
  pattern: RegExp;
}
export function groups(): Record<string, { name: string }[]>;
export function counting(limit: number): AsyncIterable<{ count: number }>;
export function find(isThere: boolean): Shelf | undefined;
export function describe(value: unknown): void;
export function same<T>(value: T): T;
export function call<A extends unknown[], R>(callback: (...args: A) => R, ...args: A): R;
export interface Stats {
  count: number;
  label: string;
  limit?: number;
  sizes: number[];
  byName: Record<string, number>;
  inner: { count: number };
  total: bigint;
}
export function stats(): Stats;
export class Counter {
  count: number;
  constructor(count: number);
  kind(): string;
  describe(): string;
  static make(): Counter;
}
export interface Labels {
  [key: string]: string;
}
export function labels(): Labels;
export function words(text: string): string[];
