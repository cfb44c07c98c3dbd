// With a package in the program, Node works out what scriptc has no code for.
import { js, later, same, Shelf, show, stats } from "kit";

const all = stats();
const shelf = new Shelf();
console.log(Number(all.total), Boolean(all.inner), new Date(shelf.made).getTime(), new Map(shelf.counts).size);
console.log("banana".replace(shelf.pattern, "o"), [1, 2].map(js("(n) => n + 1")), JSON.stringify({ inner: all.inner }));
console.log(structuredClone(all.inner).count, new Intl.NumberFormat("en").format(12345), (1234.5).toLocaleString("en"));
console.log(process.hrtime.bigint() > 0n, later(1) instanceof Promise, same(new URL("http://a/b")).pathname);
console.table(all.sizes);
show(5n, new Set([1]), new URLSearchParams({ a: "1" }), { ...process.env, EXTRA: "x" }.EXTRA);

const form = new FormData();
form.append("file", new Blob(["text"]), "a.txt");
console.log(form.has("file"));
try {
  throw new Error("outer", { cause: all.inner });
} catch (error) {
  console.log((error as Error).message, typeof (error as Error).stack, (error as any).cause);
}
