// process.exit() with no argument keeps the code that the island set, and runs its listeners.
import { call } from "#island";
await call("./native-exit-from-fiber-keeps-island-code.island.cjs", "prepare");
process.on("exit", (code: number) => { console.log("native", code); });
process.exit();
