// A sort calls its comparison as Node's does, so even an inconsistent one gives the same order.
let seed = 1;
function random(): number {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

interface Row { key: number; id: number }

function trial(count: number, runLength: number, compare: (a: Row, b: Row) => number): void {
  const rows: Row[] = [];
  let key = 0;
  for (let id = 0; id < count; id++) {
    key = random() * runLength < 1 ? Math.floor(random() * 500) : key + Math.floor(random() * 3);
    rows.push({ key: random() < 0.01 ? NaN : key, id });
  }
  let calls = 0;
  const sorted = rows.toSorted((a, b) => {
    calls = (calls * 31 + a.id * 7 + b.id) % 1000003;
    return compare(a, b);
  });
  console.log(count, calls, sorted.reduce((sum, row) => (sum * 31 + row.id) % 1000003, 0), rows.sort(compare) === rows);
}

for (const count of [0, 1, 2, 7, 63, 64, 65, 200, 3000]) {
  for (const runLength of [1, 40, 300]) {
    trial(count, runLength, (a, b) => a.key - b.key);
    trial(count, runLength, (a, b) => (a.key > b.key ? -1 : 1));
    trial(count, runLength, () => random() - 0.2);
  }
}
const words = ["b", "\uffff", "😀", "B", "", "é"];
console.log(words.toSorted().join(), words.sort().join());
