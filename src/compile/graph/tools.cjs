'use strict';
// What `graph.rs` asks for, and the npm packages that it has installed for that.

const { readFileSync } = require('node:fs');
const { createRequire } = require('node:module');

/**
 * @typedef {object} Request
 * @property {string} entry The main module's real path.
 * @property {string} tools The folder with their `node_modules`.
 * @property {string} work The folder for the answer.
 * @property {string[]} scripts Those in this folder that run in a built binary.
 * @property {boolean} stores Whether a binary will be made.
 * @property {{ folder: string, include: string[] } | null} bundle
 */

/** @type {Request} */
const request = JSON.parse(readFileSync(process.argv[2], 'utf8'));

/** @type {(name: string) => any} Each is loaded only when it is needed. */
const tool = createRequire(`${request.tools}/`);

module.exports = { request, tool };
