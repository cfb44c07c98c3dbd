// A compiled callback is given a function of the package's, such as `done` or `next`.
import { js, show } from "kit";

const withDone: any = js("(task) => new Promise((resolve) => task(7, (...outcome) => { resolve(outcome); return 1; }))");
show(await withDone((_input: number, done: () => void) => { setTimeout(() => done(), 1); }));
show(await withDone((input: number, done: (error: Error | null, text: string) => void) => { done(null, `${input}`); }));
const failed = await withDone((_input: number, done: (error?: Error) => void) => { done(new RangeError("no")); });
show(failed[0].name, failed[0].message);
await withDone((input: number, done: (result: number) => number) => { console.log(done(input) + 1); });
show(await withDone((_input: number, done?: () => void) => { done?.(); }));

function report(error: Error | null, text?: string): void {
  console.log(error ? error.message : `${text}`);
}
js("(callback) => { callback(null, 'fine'); callback(new Error('not fine')); }")(report);
js("(callback) => callback(null)")(async (error: Error | null) => { console.log(error === null); });
