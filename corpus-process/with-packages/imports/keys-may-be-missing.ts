// TypeScript types these reads as strings, though the keys are missing.
import { labels, Shelf, stats, words } from "kit";

const found = labels();
const key = process.argv.length > 9 ? "name" : "other";
console.log(found.title ?? "none", found[key] || "none", found.name ?? "none", found.title?.trim());
console.log(found.title === undefined, typeof found.title, typeof found.name, found.title ? 1 : 2, `${found.title}`);

const title = found.title;
const { name, colour, size = "large" } = found;
console.log(title === undefined, name.toUpperCase(), colour ?? "none", size);

function lookUp(wanted: string): string | undefined {
  const label = found[wanted];
  if (!label) return undefined;
  return label.toUpperCase();
}
console.log(lookUp("name"), lookUp("title"));

let longer = found.name;
longer += "!";
console.log(longer, new Shelf().add(found.name));

const [first, second] = words("one");
console.log(first, second === undefined);

const counts: Record<string, number> = stats().byName;
console.log(counts.a + 1, counts[key] || 0, counts.b?.toFixed(1));
