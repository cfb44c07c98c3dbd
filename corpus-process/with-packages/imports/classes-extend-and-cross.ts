// A class may extend a package's, and a package may keep an instance and call its methods.
import { call, Counter, js, same } from "kit";

class Tagged extends Counter {
  static made = 0;
  #calls = 0;
  tags: string[] = [];
  constructor(count: number, step = 1) {
    super(count + step);
    Tagged.made++;
  }
  kind(): string { return `tagged${this.#calls++}`; }
  describe(): string { return `${super.describe()}!`; }
  get double(): number { return this.count * 2; }
  set double(value: number) { this.count = value / 2; }
  async add(...tags: string[]): Promise<number> { return this.tags.push(...tags); }
}
class Loud extends Tagged {
  kind(): string { return super.kind().toUpperCase(); }
}
const tagged = new Tagged(1);
tagged.double = 10;
console.log(tagged.describe(), tagged.describe(), tagged.double, await tagged.add("a", "b"), tagged);
console.log(Loud.make().describe(), Tagged.made, tagged instanceof Counter, tagged instanceof Loud, JSON.stringify(tagged));

abstract class Named {
  abstract readonly name: string;
  greet({ to }: { to: string }): string { return `${this.name} greets ${to}`; }
}
class Tally extends Named {
  readonly name = "tally";
  counts = new Map<string, number>();
  note = (key: string): void => { this.counts.set(key, (this.counts.get(key) ?? 0) + 1); };
}
const tally = new Tally();
call(tally.note, "a");
same(tally).note("a");
console.log(tally.counts.get("a"), same(tally) === tally, js("(make) => make().greet({ to: 'all' })")(() => new Tally()));

class Stack<T> {
  items: T[] = [];
  map<U>(change: (item: T) => U): U[] { return this.items.map(change); }
}
const stack = same(new Stack<number>());
stack.items.push(1);
console.log(stack.map((item) => item + 1));

function local(start: number): string {
  class Local extends Counter {
    kind(): string { return `from ${start}`; }
  }
  return new Local(start + 1).describe();
}
console.log(local(1), local(5));
