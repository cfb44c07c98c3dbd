// Both sides have one stream, so a write after its end is that stream's error.
import { callSync } from "#island";
console.log("before");
callSync("./native-write-after-the-island-ends-stdout.island.cjs", "end");
console.log("after");
