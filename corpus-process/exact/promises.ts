// Each way to wait takes as many promise jobs as in Node. A counter of jobs runs beside it.
let jobs = 0;
function count(left: number): void {
  if (left > 0) queueMicrotask(() => { jobs++; count(left - 1); });
}
async function timed(name: string, work: () => Promise<number>): Promise<void> {
  await new Promise<void>((resolve) => setTimeout(resolve, 0));
  jobs = 0;
  count(20);
  try {
    console.log(name, await work(), jobs);
  } catch (error) {
    console.log(name, String(error), jobs);
  }
}
async function ready(): Promise<number> { return 1; }
async function slow(): Promise<number> {
  for (let turn = 0; turn < 4; turn++) await turn;
  return 2;
}
async function failing(): Promise<number> { throw new Error("failed"); }
async function nothing(): Promise<void> { await 0; }

async function all(source: () => Promise<number>): Promise<void> {
  await timed("return", async () => { return source(); });
  await timed("arrow", async () => source());
  await timed("resolve", () => Promise.resolve(source()));
  await timed("then", () => source().then((value) => value + 1));
  await timed("then promise", () => ready().then((_value) => source()));
  await timed("then nothing", () => nothing().then(() => source()));
  await timed("then async", () => source().then(async (value) => { console.log(value); }).then(() => 0));
  await timed("then void", () => source().then(() => nothing()).then(() => 0));
  await timed("catch", () => source().catch(() => 3));
  await timed("typed catch", () => source().catch((error: Error) => error.message.length));
  await timed("untyped catch", () => source().catch((error) => Number(error.message === "failed") + String(error).length));
  await timed("finally", () => source().finally(() => console.log("last", jobs)));
  await timed("finally void", () => nothing().finally(() => console.log("last", jobs)).then(() => 0));
  await timed("all", async () => {
    const [first, second] = await Promise.all([source(), slow()]);
    return first + second;
  });
  await timed("race", () => Promise.race([slow(), source()]));
}
for (const source of [ready, slow, failing]) await all(source);
await timed("twice", () => new Promise<number>((resolve, reject) => { resolve(1); resolve(2); reject(new Error("late")); }));
await timed("thrown", () => new Promise<number>(() => { throw new Error("in the executor"); }));
await timed("rejected", () => Promise.reject(new RangeError("at once")));
failing().catch(console.error);
