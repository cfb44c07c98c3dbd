// For `procstate build`. A third argument loads Node first.
import { callSync } from "#island";
import { start } from "./chains.ts";

if (process.argv.length > 4) callSync("node:os", "type");
start();
