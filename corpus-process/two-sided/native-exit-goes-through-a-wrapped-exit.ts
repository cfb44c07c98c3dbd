// A package that wraps process.exit gets the code before it is set, and passes it on.
import { callSync } from "#island";
process.on("exit", (code: number) => { console.log("exit", code); });
callSync("./native-exit-goes-through-a-wrapped-exit.island.cjs", "wrap");
process.exit(2);
