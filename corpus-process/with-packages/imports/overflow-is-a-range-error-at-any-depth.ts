// Endless recursion through a package ends at a different step of a call for each amount of stack used before it.
import { js } from "kit";

const through: any = js("(callback) => callback()");
const below: any = js("(count, callback) => Reflect.apply(() => callback(), null, Array(count))");
function dive(): void { through(dive); }
const seen = new Set<string>();
for (let count = 0; count < 400; count += 4) {
  try {
    below(count, dive);
  } catch (error) {
    seen.add(`${error instanceof RangeError} ${String(error)}`);
  }
}
console.log([...seen]);
