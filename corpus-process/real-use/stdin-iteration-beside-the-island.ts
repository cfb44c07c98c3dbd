// A compiled `for await` goes on with Node's stream once the island listens too.
import { callSync } from "#island";

let listening = false;
for await (const chunk of process.stdin) {
  if (!listening) callSync("./stdin-iteration-beside-the-island.island.cjs", "listen");
  listening = true;
  console.log("chunk", (chunk as Uint8Array).length);
}
console.log("end");
