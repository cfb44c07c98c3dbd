// Readline and compiled listeners from before and after Node loads take their turns with the island's.
import { createInterface } from "node:readline";
import { callSync } from "#island";

const island = "./stdin-moves-to-the-island-mid-stream.island.cjs";
process.stdin.on("data", (bytes: Uint8Array) => console.log("early", bytes.length));
process.stdin.once("end", () => console.log("early end"));
const lines = createInterface({ input: process.stdin, output: process.stdout });
lines.question("name? ", (first: string) => {
  console.log("answer", first);
  callSync(island, "listen");
  process.stdin.once("data", (bytes: Uint8Array) => console.log("late", bytes.length));
  process.stdin.on("end", () => console.log("late end"));
  lines.question("again? ", (second: string) => {
    console.log("answer", second);
    lines.close();
    setImmediate(() => { callSync(island, "resume"); });
  });
});
