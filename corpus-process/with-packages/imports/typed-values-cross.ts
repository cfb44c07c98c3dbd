// Typed values go to a package as copies, and come back checked. `unknown` keeps a package's object.
import { inspect } from "node:util";
import { bytesOf, js, show } from "kit";

type Row = { id: number; tags: string[] };
const rows: Row[] = [{ id: 1, tags: ["é"] }];
const flag: boolean = rows.length > 0;
show(rows, flag, new URL("https://example.com/a?b=1").href, js("(url) => url.searchParams.get('b')")(new URL("https://example.com/a?b=1")));
show(js("(...arrays) => arrays.map((array) => [array instanceof Uint8Array, ...array])")(new Uint8Array([1, 2]), new Float64Array([0.5]), new Int32Array([-1])));
const flat = { zeta: NaN, alpha: "é", mid: true };
show(flat, new Date(86400000));
const back = js("[{ id: 2, tags: [] }]") as Row[];
console.log(back[0].id, (js("1.5") as number) * 2, js("true") as boolean, (js("'a\\0b'") as string).length);
const bytes: Uint8Array = bytesOf(js("Buffer.from('abc').subarray(1)"));
console.log(bytes.length, bytes[0]);
const objects: any[] = js("[{}, new Map]");
show(objects.length, objects[1]);
console.log(inspect(js("{ nested: new Set([1]) }")));

const original: any = js("{ a: 1, b: { c: 'deep' }, twice(n) { return this.a * 2 * n; } }");
const held: unknown = original;
console.log(typeof held, Array.isArray(held), held instanceof Error, held === (original as unknown), Boolean(held), String(held));
show(js("(a, b) => a === b")(held, original), Object.keys(held as object), JSON.stringify(held));
const parsed: unknown = JSON.parse('{"list":[1,"two",null,true],"__proto__":0}');
show(parsed);
const boxed: unknown = (a: number, b: string): string => `${a}${b}`;
show(js("(f) => [f.length, f(1, 'x')]")(boxed));
