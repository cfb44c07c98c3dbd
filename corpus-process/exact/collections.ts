// Maps, sets, records and their JSON.
const byNumber = new Map<number, string>();
for (const key of [0, -0, NaN, NaN, 1.5, 2 ** 53]) byNumber.set(key, `v${key}`);
for (const [key, value] of byNumber) console.log(key, value);
console.log(byNumber.get(NaN), byNumber.has(-0), byNumber.delete(1.5), byNumber.delete(1.5), byNumber.size, byNumber.get(7));

const counts = new Map([["a", 1], ["__proto__", 2]]);
for (const [key, count] of counts) {
  if (count >= 4) continue;
  counts.delete(key);
  counts.set(`${key}x`, count + 2);
}
counts.forEach((count, key) => console.log(key, count));
console.log([...counts.keys()].join(), Array.from(counts.values()).join(), JSON.stringify([...counts.entries()]), JSON.stringify([...counts]));
for (const count of counts.values()) {
  counts.clear();
  console.log(count, counts.size);
}

const groups = new Map<string, string[]>();
for (const word of ["ab", "cd", "ab"]) {
  if (!groups.has(word)) groups.set(word, []);
  groups.get(word)!.push(word);
}
console.log(JSON.stringify(Array.from(groups)));

const seen = new Set([3, NaN, -0, 3]);
seen.add(4);
seen.forEach((item) => console.log(item));
for (const item of seen.values()) console.log(item, seen.has(item), seen.delete(4), seen.size);
console.log([...seen].join());
seen.clear();

interface Parcel { town: string; weight: number; note?: string; tags: string[]; size: [number, number]; owner: { name: string } | null }
const tags = ["é", "😀\n\0\u2028"];
const parcel: Parcel = { town: "north", weight: NaN, tags, size: [1, -0], owner: null };
const same = parcel;
same.weight += 1;
same.tags.push("shared");
console.log(same === parcel, JSON.stringify(parcel), JSON.stringify({ ...parcel, weight: 2 }, null, 2), parcel.owner?.name);

const point = { y: 1, x: 2 };
const { x, y: renamed } = point;
const limits: Record<string, number> = { low: 1, high: 9 };
console.log(x, renamed, Object.keys(point).join(), Object.values(point).join(), JSON.stringify(Object.entries(point)), Object.keys(limits).join(), JSON.stringify(limits));

type Shape = { kind: "dot" } | { kind: "line"; length: number };
const shapes: Shape[] = [{ kind: "dot" }, { kind: "line", length: 2 }];
for (const shape of shapes) console.log(shape.kind === "line" ? shape.length : shape.kind);
const ranks = { low: 1, high: 2 } satisfies Record<"low" | "high", number>;
for (const level of ["high", "low"] as const) console.log(ranks[level]);
