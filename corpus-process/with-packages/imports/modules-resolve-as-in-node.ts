// Conditions, subpaths, CommonJS exports, a workspace link, and a package that awaits at its top level.
import { createRequire } from "node:module";
import { loadedAs as fromDual, show } from "kit/dual";
import * as commonjs from "kit/commonjs";
import { awaited } from "kit/awaiting";

const require = createRequire(import.meta.url);
show(fromDual, commonjs.loadedAs, awaited, require("kit/dual").loadedAs);
const again = await import("kit/commonjs");
show(again.loadedAs);
const sqlite: any = await import("node:sqlite");
show(typeof sqlite.DatabaseSync);
