// For Node and stock scriptc, which has no island.
import { start } from "./chains.ts";

start();
