// Arrays of records, nested or declared as interfaces, and a result with many keys.
import { call, callSync } from "#island";

interface Line { item: string; count: number; note?: string }
type Order = { id: number; lines: Line[]; paid: boolean | null };
const lines: Line[] = [{ item: "nail", count: 2 }, { item: "é", count: 1, note: "spare" }];
const order: Order = { id: 7, lines, paid: null };
console.log(callSync("node:util", "format", "%j %j %j", lines, order, [[order.id], []]) as string);
console.log((await call("node:util", "format", "%j", [order])) as string);

const many = callSync("node:vm", "runInThisContext", "Object.fromEntries(Array.from({ length: 100000 }, (_, at) => [`key${at}`, at]))") as Record<string, number>;
console.log(Object.keys(many).length, many["key99999"]);
let repeated = "{";
for (let at = 0; at < 300; at++) repeated += `"key${at % 100}":${at},`;
console.log(JSON.stringify(JSON.parse(`${repeated}"last":0}`)));
try {
  callSync("node:vm", "runInThisContext", "Array.from({ length: 100000 }).reduce((inner) => [inner], 0)");
} catch (error) {
  console.log(error instanceof RangeError, (error as Error).message);
}
