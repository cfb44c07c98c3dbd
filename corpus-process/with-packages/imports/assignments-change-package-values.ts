// Every operator and statement that takes an object takes a package's.
import { stats, type Stats } from "kit";

const all = stats();
all.count++;
--all.inner.count;
all.label += "b";
all.byName["a"] += 1;
all.sizes[0] |= 4;
console.log(all.count++, ++all.count, (all.count *= 2), all);
all.limit ??= 4;
all.limit ||= 5;
all.limit &&= all.limit + 2;
console.log(all.limit, all.total + 1n);

const pick = (): Stats => { console.log("picked once"); return all; };
pick().count -= 1;
let latest: Stats | null = null;
latest ??= all;
console.log(latest.count);

all.byName.b = 3;
for (const key in all.byName) console.log(key, all.byName[key]);
delete all.byName.a;
console.log("a" in all.byName, Object.keys(all.byName));

const loose: any = all;
switch (loose.label) {
  case "a": console.log("first"); break;
  case "ab": console.log("second");
}
console.log(loose.count & 3, loose.count << 2, ~loose.count, loose.count == "7", loose.missing != null);
for (const [name, size] of [["one", 1], ["two", [2]]] as const) console.log(name, size);
