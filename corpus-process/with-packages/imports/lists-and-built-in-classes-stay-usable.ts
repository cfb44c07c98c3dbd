// Spreads and joins of a package's values, and its Sets, Maps, Dates and Errors.
import { Shelf, describe, groups, js, later, show } from "kit";

const shelf = new Shelf();
const more = ["b", "c"];
console.log(shelf.add("a", ...more), [...shelf.names()].join("+"), ["first", ...shelf.names(), "last"].length);
show(...more, ...js("[[1], 2]"));
show([0, ...js("new Set([[1], 2])"), [3]]);
const doubled = await Promise.all([1, 2].map((number) => later(number * 2)));
console.log(doubled.join(), doubled.map((number) => number + 1).join(" "));

console.log(shelf.failure.message, shelf.made.toISOString(), shelf.pattern.test("caat"));
console.log(shelf.tags.has("b"), shelf.tags.size, [...shelf.tags].sort().join(), shelf.counts.get("a") ?? 0);
for (const tag of shelf.tags) console.log(tag);
for (const [name, count] of shelf.counts) console.log(name, count);

const lengths = new Map<string, number>();
for (const [key, members] of Object.entries(groups())) lengths.set(key, members.length);
show([...lengths.values()], [...more, "d"]);
console.log(groups().odd[1].name, Object.keys(groups()).length, Math.max(...js("[1, 5, 2]")));
console.log(JSON.stringify(groups().even, null, 1), Array.from(shelf.names()).length);
console.log(new Shelf().add(...more));
describe({ first: 1, ...js("{ first: 2, second: 2 }"), more, second: 3 });
const settled = await Promise.allSettled([1, 2].map((number) => later(number)));
console.log(settled.map(({ status }) => status));
