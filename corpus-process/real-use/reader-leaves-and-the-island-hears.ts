// A compiled write fails on the stream that the island listens to.
import { callSync } from "#island";

callSync("./reader-leaves-and-the-island-hears.island.cjs", "listen");
setInterval(() => { process.stdout.write("line\n"); }, 1);
