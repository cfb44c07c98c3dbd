// The loop takes as many jobs as in Node, and closes the iterator when it is left early.
import { counting, js } from "kit";

async function countJobs(): Promise<void> {
  for (let job = 0; job < 12; job++) console.log("job", await Promise.resolve(job));
}
countJobs();
for await (const { count } of counting(2)) console.log(count);

outer: for await (const item of counting(3)) {
  for await (const inner of counting(3)) {
    if (inner.count === 2) continue outer;
    if (item.count === 2) break outer;
    console.log(item.count, inner.count);
  }
}

async function first(): Promise<string> {
  for await (const chunk of js("process.getBuiltinModule('stream').Readable.from(['a', 'b'])")) return `${chunk}`;
  return "none";
}
console.log(await first());
try {
  for await (const item of counting(3)) throw new Error(`stopped at ${item.count}`);
} catch (error) {
  console.log((error as Error).message);
}
