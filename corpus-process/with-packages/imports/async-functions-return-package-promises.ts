// An async function's result is what the package's promise gives, after as many jobs as in Node.
import { call, js, later, same } from "kit";

async function record(): Promise<{ count: number }> { return later({ count: 1 }); }
async function anything(): Promise<any> { return js("Promise.resolve([2])"); }
async function nothing(): Promise<void> { return js("new Promise((done) => setTimeout(() => done(console.log('first')), 5))"); }
async function failure(): Promise<string> { return js("Promise.reject(new RangeError('late'))"); }
console.log((await record()).count, await anything());
await nothing();
console.log("second", await failure().catch((error) => String(error)));

const steps: string[] = [];
async function count(): Promise<void> {
  for (let job = 1; job < 6; job++) steps.push(`${await Promise.resolve(job)}`);
}
const counting = count();
await record();
steps.push("returned");
await counting;
console.log(steps.join());

// The functions in this list give promises of both kinds, or none.
const closers: (() => Promise<void> | void)[] = [() => later(console.log("package")), async () => console.log("compiled"), () => {}];
for (const close of closers) await close();

function start(): Promise<number> {
  return new Promise((resolve) => {
    const handle = same({ size: js("3"), ready: () => resolve(handle.size) });
    call(handle.ready);
  });
}
console.log(await start());
