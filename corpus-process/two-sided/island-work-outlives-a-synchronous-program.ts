// A program with no loop of its own still waits for the island's.
import { callSync } from "#island";
callSync("./island-work-outlives-a-synchronous-program.island.mjs", "start");
console.log("end of body");
