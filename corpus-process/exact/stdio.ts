import { once } from "node:events";

const complain = (error: Error): void => { console.log(error.message); };
const line = `${"x".repeat(99)}\n`;
let [outDrains, errorDrains] = [0, 0];

process.stdout.on("error", complain);
process.stderr.on("error", complain);
process.stdout.once("drain", () => { outDrains++; });
process.stderr.once("drain", () => { errorDrains++; });
for (let count = 0; count < 1000; count++) {
  if (!process.stdout.write(line)) await once(process.stdout, "drain");
}
if (!process.stderr.write(Buffer.from("to stderr\n"))) await once(process.stderr, "drain");
console.log(outDrains < 2, errorDrains);
if (process.stdin.isTTY || process.stdout.isTTY || process.stderr.isTTY) console.log("a terminal");

let text = "";
process.stdin.setEncoding("utf8");
process.stdin.on("error", complain);
process.stdin.on("data", (chunk: string) => { text += chunk; });
process.stdin.once("end", () => { console.log("end", text); });
process.stdin.pause();
setTimeout(() => {
  console.log("nothing came meanwhile:", text === "");
  process.stdin.resume();
}, 50);
