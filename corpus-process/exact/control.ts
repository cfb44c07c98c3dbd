// Statements, closures, classes and errors, with the order in which things are worked out.
import * as path from "node:path";

let total = 1;
function reset(): number {
  total = 10;
  return 1;
}
total += reset();
console.log(total, total + reset(), total, path.extname("a.b"));

const closures: (() => number)[] = [];
for (let turn = 0; turn < 3; turn++) closures.push(function () { return turn; });
console.log(closures.map((closure) => closure()).join());

outer: for (let turn = 0; turn < 3; turn++) {
  switch (turn) {
    case 0: console.log("falls through");
    case 1: continue outer;
    default: break outer;
  }
}
let rounds = 0;
do rounds++; while (rounds < 3);;

function leave(): number {
  for (let turn = 0; ; turn++) {
    try {
      if (turn < 1) continue;
      return turn;
    } finally {
      console.log("finally", turn);
    }
  }
}
function describe(value: string | number | null | undefined, unit = "m", ...more: number[]): string {
  let text: string | undefined;
  if (typeof value === "number") text = value.toFixed(1);
  text ??= value == null ? "none" : `${value}`;
  return `${text}${unit} ${more.length} ${value != null && value !== ""} ${value || "empty"} ${value === null} ${value !== undefined}`;
}
console.log(leave(), rounds, describe(1), describe("", undefined, 1, 2), describe(null), describe(undefined, "s"));
function last<Item>(items: Item[]): Item | undefined {
  return items.at(-1);
}
void console.log(last(["a"]), last([1, 2]));

abstract class Shape {
  static made = 0;
  #id: number;
  protected readonly tag = "shape";
  constructor() {
    Shape.made = Shape.made + 1;
    this.#id = Shape.made;
  }
  abstract area(): number;
  get id(): number { return this.#id; }
  describe(): string { return `${this.tag} ${this.id} ${this.area()}`; }
}
class Square extends Shape {
  private side: number;
  constructor(side: number) {
    super();
    this.side = side;
  }
  area(): number { return this.side * this.side; }
  override describe(): string { return `square ${super.describe()}`; }
}
const shape: Shape = new Square(2);
console.log(shape.describe(), shape instanceof Square, shape !== new Square(2));

class JobError extends Error {
  status = 3;
  constructor(message: string) {
    super(message);
    this.name = "JobError";
  }
}
function report(error: unknown): string {
  return error instanceof Error ? `${error.name}/${error.message}/${error instanceof RangeError}` : `${error === null} ${error === "x"} ${error !== 1}`;
}
for (const made of [new Error("plain"), new RangeError("range"), new SyntaxError(""), new TypeError(), new JobError("own")]) {
  try {
    throw made;
  } catch (error) {
    console.log(String(error), report(error), error instanceof JobError && error.status, (error as NodeJS.ErrnoException).code);
  }
}
console.log(report("x"), report(null));
const outerName = "read late";
export { outerName };
