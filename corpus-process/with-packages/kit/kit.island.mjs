export const js = (source) => (0, eval)(`(${source})`);
export const show = (...values) => console.log(...values);
export const later = async (value) => value;
export const bytesOf = (value) => value;
export const loadedAs = "import";
export class Shelf {
  tags = new Set(["new"]);
  counts = new Map([["a", 1]]);
  made = new Date(86400000);
  failure = new RangeError("full");
  pattern = /a+/;
  *names() { yield* this.tags; }
  add(...names) { return names.map((name) => this.tags.add(name)).length; }
}
export const groups = () => ({ odd: [{ name: "one" }, { name: "three" }], even: [{ name: "two" }] });
export async function* counting(limit) {
  try {
    for (let count = 1; count <= limit; count++) yield { count };
  } finally {
    console.log("closed");
  }
}
export const find = (isThere) => (isThere ? new Shelf() : undefined);
export const describe = show;
export const same = (value) => value;
export const call = (callback, ...args) => callback(...args);
export const stats = () => ({ count: 1, label: "a", sizes: [3, 1, 2], byName: { a: 1 }, inner: { count: 2 }, total: 5n });
export class Counter {
  constructor(count) { this.count = count; }
  kind() { return "plain"; }
  describe() { return `${this.kind()} ${this.count}`; }
  static make() { return new this(9); }
}
export const labels = () => ({ name: "kit" });
export const words = (text) => text.split(" ");
