// Forms that scriptc compiles only in a JavaScript file.
import { js, show } from "kit";

export function forms() {
  const forward = async (first, ...rest) => js("Math.max")(first, ...rest);
  js("(f) => f(...Array(100).keys()).then(console.log)")(forward);
  const pair = (left, right) => show(left, right);
  js("(f) => f('right', 'surplus')")((...rest) => pair("left", ...rest));
  pair(...js("new Set([1, 2])"));

  const object = js("{ a: 1, list: [1, 2], twice: (n) => 2 * n, self() { return this; } }");
  const use = JSON.parse("{}");
  use.object = object;
  const held = use.object;
  held.b = { copied: true };
  Object.assign(held, { c: 3 });
  const { self } = held;
  show(held.twice(4), held.list.map((n) => n + 1), self() === undefined, held ?? "nullish", Object.hasOwn(held, "c"));
  show(Object.keys(held), Object.values(held).length, Object.entries(held)[0]);
  for (const element of held.list) show(element);

  // In a JavaScript file, what scriptc cannot compile is an error only if it is reached.
  js("(f) => f(false)")((isReached) => { if (isReached) show(new Date(2020, 0, 1)); });

  let a, first;
  ({ a } = object);
  [first] = object.list;
  show(a, first);
}
