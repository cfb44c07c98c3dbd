// Far more waiting functions and generators than there are stacks, which resume each other in any order.
import { callSync } from "#island";

function* counter(step: number): Generator<number, void, undefined> {
  for (let value = 0; ; value += step) yield value;
}

function* sum(left: () => number, right: () => number): Generator<number, void, undefined> {
  for (;;) yield left() + right() + (callSync("node:path", "basename", "a/b") as string).length;
}

const sources: (() => number)[] = [];
function add(generator: Generator<number, void, undefined>): void {
  const next = (): number => { const step = generator.next(); return step.done ? 0 : step.value; };
  next();
  sources.push(next);
}
for (let index = 0; index < 12; index += 1) add(counter(index));
for (let index = 0; index < 12; index += 1) add(sum(sources[index], sources[index + 11]));

async function* slowly(name: string): AsyncGenerator<string> {
  for (let round = 0; round < 3; round += 1) {
    await null;
    yield `${name}${round}`;
  }
}

async function work(index: number): Promise<number> {
  let total = 0;
  for await (const name of slowly(`n${index}`)) {
    const next: () => number = sources[index % (index < 100 ? 24 : 12)];
    total += name.length + next();
  }
  return total;
}

const waiting: Promise<number>[] = [];
for (let index = 0; index < 70000; index += 1) waiting.push(work(index));
let total = 0;
for (const each of await Promise.all(waiting)) total += each;
console.log(total);
