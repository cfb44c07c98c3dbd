// The methods of arrays, and the reads that are shown to be in range or are ready not to be.
const odd = [0, -0, 1, -1, 0.5, -2.5, 3, NaN, Infinity, -Infinity, 2 ** 32 + 1];

function at(place: number): void {
  const list = [1, 2, 3];
  console.log(list.at(place), list.slice(place).join(), list.slice(0, place).join(), odd.indexOf(place), odd.includes(place), list[place] ?? -1);
  const [cut, other] = [list.slice(), list.slice()];
  console.log(cut.splice(place, 1, 7, 8).join(), cut.join(), other.splice(1, place).join(), other.splice(place).join(), other.join());
  const item = list[place];
  if (item !== undefined) console.log(item + 1);
  try {
    console.log(Array.from({ length: Math.min(place, 9) }, (_, index) => index * 2).join());
  } catch (error) {
    console.log(String(error));
  }
}
for (const place of odd) at(place);

const list = [1, 2, 3];
console.log(list.push(4, 5), list.unshift(0), list.pop(), list.shift(), list.reverse().join("-"), list.concat([1], [2]).join(), list.toReversed().join());
console.log(list.find((x) => x > 1), list.findIndex((x) => x > 5), list.findLast((x) => x < 3), list.findLastIndex((x) => x < 3));
console.log(list.some((x) => x > 2), list.every((x, index) => x > index), list.reduce((sum, x, index) => sum + x * index, 0), Array.isArray(list));
if (list.length > 0) console.log(list.reduce((sum, x) => sum + x), list[list.length - 1], list[0]);
console.log(list.flatMap((x) => [x, x]).join(), [[1], [2]].flat().join(), list.map(String).join(), ["1", "x"].map(Number).join(), ["", "a"].filter(Boolean).join());
console.log(list.filter((x) => x % 2 === 0).map((x, index) => `${index}:${x}`).join(), [1, undefined, null].join("-"));
for (const [index, item] of list.entries()) console.log(index, item);
for (const index of list.keys()) console.log(index);
list.forEach((item) => console.log(item, list.pop()));
for (const item of list) if (list.length < 6) list.push(item);
for (let index = list.length - 1; index >= 1; index--) list[index] += list[index - 1];
console.log(list.join());
list.length = 0;
console.log(list.pop(), list.shift());

const counts = new Array<number>(4).fill(0);
for (let turn = 0; turn < 9; turn++) counts[turn % counts.length]++;
const queue = ["a", "b"];
while (queue.length > 0) console.log(queue.shift()!.toUpperCase(), counts.join());

for (const line of ["key=value", "bare"]) {
  const [key, value] = line.split("=");
  const [, second = "default", ...rest] = line.split("=");
  console.log(key.length, value ?? "none", value ? value.length : 0, second, rest.length);
}
