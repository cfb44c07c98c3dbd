// A compiled chain of awaits that takes turns with one in JavaScript. Argument: COUNT
import { callSync } from "#island";

const count = Number(process.argv[2]);

async function chain(): Promise<void> {
  const began = performance.now();
  for (let left = count / 2; left > 0; left--) await Promise.resolve(0);
  console.log(((performance.now() - began) * 1e6) / count);
}

callSync("./operations.cjs", "startAwaits", count / 2);
void chain();
