'use strict';
// Gives stock Node what a built program has, so that the two can be compared. `stock_node.rs` writes the settings.

const { registerHooks } = require('node:module');
const { fileURLToPath } = require('node:url');
const { addressOf, load } = require('./calls_by_name.cjs');

/** @type {{ mainFile: string, callsByName: boolean, tsconfig: string | null }} */
const settings = JSON.parse(require('node:fs').readFileSync(`${__dirname}/settings.json`, 'utf8'));

// tsx would look in the working directory.
if (settings.tsconfig) process.env.TSX_TSCONFIG_PATH = settings.tsconfig;

if (settings.callsByName) {
  registerHooks({
    resolve(specifier, context, next) {
      const url = addressOf(specifier, context.parentURL?.startsWith('file:') ? fileURLToPath(context.parentURL) : undefined);
      return url ? { url, shortCircuit: true } : next(specifier, context);
    },
    load: (url, context, next) => load(url, context.conditions.includes('import'), settings.mainFile) ?? next(url, context),
  });
}
