// Written by `procstate init`: `#island` as stock Node runs it.
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import calls from "./island_calls.cjs";

export const { call, callSync } = calls.createCalls(dirname(realpathSync(process.argv[1])));
