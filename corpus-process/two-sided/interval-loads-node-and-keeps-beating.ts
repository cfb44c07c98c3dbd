// An interval that loads Node in its own callback goes on, and clears itself later.
import { callSync } from "#island";
let beats = 0;
const interval = setInterval(() => {
  console.log("beat", ++beats);
  if (beats >= 2) callSync("./interval-loads-node-and-keeps-beating.island.cjs", "note", beats);
  if (beats === 4) clearInterval(interval);
}, 10);
