// What `scriptc.rs` asks of the compiler. It comes as JSON on stdin.
import { readFileSync } from "node:fs";

/**
 * @typedef {object} Request
 * @property {string} compiler The folder of the package `@scriptc/compiler`.
 * @property {string} nodeTypes The folder of the package `@types/node`.
 * @property {string} entry The main module.
 * @property {string[]} modules The modules to compile: the main one, and all that it imports at start-up.
 * @property {boolean} commonjs Whether Node would run the main module as CommonJS.
 * @property {"Exact" | "Insist" | "Stock"} mode
 * @property {boolean} withCore
 * @property {string} work The folder for the object and the verdict.
 */

/** @type {Request} */
export const request = JSON.parse(readFileSync(0, "utf8"));
