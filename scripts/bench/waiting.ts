// Async calls that all wait at once, and then finish. Arguments: OPERATION COUNT
// With the operation "timers" each waits for a timer of its own, and otherwise for one shared promise.
import { setTimeout as sleep } from "node:timers/promises";

async function wait(gate: Promise<void>, index: number): Promise<number> {
  await gate;
  return index;
}

async function measure(count: number, ownTimers: boolean): Promise<void> {
  const began = performance.now();
  const shared = sleep(1);
  const calls: Promise<number>[] = [];
  for (let index = 0; index < count; index += 1) calls.push(wait(ownTimers ? sleep(1) : shared, index));
  const finished = await Promise.all(calls);
  console.log(((performance.now() - began) * 1e6) / finished.length);
}

export function start(): void {
  void measure(Number(process.argv[3]), process.argv[2] === "timers");
}
