/** The value of a JavaScript expression. */
export function js(source: string): any;
/** Prints as `console.log` does. */
export function show(...values: any[]): void;
export function later(value: any): Promise<any>;
export function bytesOf(value: any): Uint8Array;
export const loadedAs: string;
export const awaited: string;
