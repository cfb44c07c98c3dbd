import { readFileSync } from "node:fs";

const residentMib = (): number => Number(readFileSync("/proc/self/statm", "utf8").split(" ")[1]) / 256;

async function expire(label: string, started: (timer: NodeJS.Timeout) => void): Promise<void> {
  const held = label.repeat(200);
  await new Promise<void>((resolve) => { started(setTimeout(resolve, 60000)); });
  throw new Error(held);
}

async function startAndCancel(count: number): Promise<void> {
  for (let index = 0; index < count; index++) {
    void expire(`request ${index}`, (timer) => { clearTimeout(timer); });
    if (index % 1000 === 0) await new Promise<void>((resolve) => { setImmediate(() => { resolve(); }); });
  }
}

await startAndCancel(30000);
const before = residentMib();
await startAndCancel(150000);
console.log("grew by under 64 MiB:", residentMib() - before < 64);
