// Generators switch stacks inside async functions, which switch too.
process.on("exit", () => { console.log("exit"); });
function* count(to: number): Generator<number> { for (let i = 0; i < to; i++) yield i * 0.5; }
async function* slow(): AsyncGenerator<number> { for (const n of count(3)) { await Promise.resolve(); yield n; } }
async function main(): Promise<void> {
  let sum = 0.25;
  for await (const n of slow()) { sum += n; console.log(n, sum); }
}
main();
