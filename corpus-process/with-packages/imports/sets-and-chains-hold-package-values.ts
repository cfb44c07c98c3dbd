// Sets and Maps of a package's objects, optional chains on them, and Node's functions that are given one.
import { once } from "node:events";
import { Shelf, find, js } from "kit";

const [first, second] = [new Shelf(), new Shelf()];
const shelves = new Set<Shelf>([first]);
shelves.add(second).add(first);
console.log(shelves.size, shelves.delete(first), shelves.has(first), shelves.has(second));
for (const shelf of shelves) console.log(shelf === second);

const byName = new Map<string, Shelf>();
const uses: Map<Shelf, number> = new Map();
byName.set("first", first);
uses.set(first, (uses.get(first) ?? 0) + 1);
byName.forEach((shelf, name) => console.log(name, uses.get(shelf) ?? 0));
console.log(byName.get("first")?.failure.message, byName.get("third")?.failure.message);
for (const isThere of [true, false]) console.log(find(isThere)?.failure.message.split("").map((letter) => letter + letter).length);

const emitter: any = js("new (process.getBuiltinModule('events'))()");
setImmediate(() => { emitter.emit("ready", 7); });
const [value] = await once(emitter, "ready");
console.log(value);
