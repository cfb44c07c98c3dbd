// The list of what is exact: what gives Node's output, status and effects when it is compiled. What is not in this
// folder is not exact. `typed/signatures.mjs` says how to read a row, and each is used by a program of the corpus.
/** @import { Condition } from "../conditions.mjs" */
import { Signatures } from "../../typed/signatures.mjs";
import { FILES } from "./files.mjs";
import { LIBRARY } from "./library.mjs";
import { PROCESS } from "./process.mjs";
import { SERVERS } from "./servers.mjs";

export { OPERATORS, SYNTAX } from "./language.mjs";

/** @typedef {string | [string, ...Condition[]]} Row A signature, and any conditions that must all be met. */

/** @type {Signatures<Condition[]>} */
export const USES = new Signatures([...LIBRARY, ...FILES, ...PROCESS, ...SERVERS].map((row) => (
  typeof row === "string" ? [row, []] : [row[0], /** @type {Condition[]} */ (row.slice(1))]
)));
