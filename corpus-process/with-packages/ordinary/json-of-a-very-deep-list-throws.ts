// JSON.stringify throws on data that is nested too deep, and the program goes on.
type Link = { next: Link | null };
let list: Link | null = null;
for (let count = 0; count < 300_000; count++) list = { next: list };
try {
  console.log(JSON.stringify(list).length);
} catch (error) {
  console.log(error instanceof RangeError);
}
console.log("still running");
