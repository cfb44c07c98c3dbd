'use strict';
// Gives stock Node what a built program has, so that the two can be compared. `stock_node.rs` writes the settings.

const { registerHooks } = require('node:module');
const { fileURLToPath } = require('node:url');
const { addressOf, load } = require('./calls_by_name.cjs');

/** @type {{ mainFile: string, callsByName: boolean, tsconfig: string | null }} */
const settings = JSON.parse(require('node:fs').readFileSync(`${__dirname}/settings.json`, 'utf8'));

// tsx would look in the working directory.
if (settings.tsconfig) process.env.TSX_TSCONFIG_PATH = settings.tsconfig;

/** Has a child that starts the program again load this script too. @param {{ spawn(options: any): unknown }} spawner */
function passOn(spawner) {
  const { spawn } = spawner;
  spawner.spawn = function (/** @type {{ args: string[], envPairs: string[] }} */ options) {
    if (!options.args.some((word) => word.includes(settings.mainFile))) return spawn.call(this, options);
    const own = options.envPairs.find((pair) => pair.startsWith('NODE_OPTIONS=')) ?? 'NODE_OPTIONS=';
    const envPairs = [...options.envPairs.filter((pair) => pair !== own), `${own} --require ${JSON.stringify(__filename)}`];
    return spawn.call(this, { ...options, envPairs });
  };
}

if (settings.callsByName) {
  passOn(/** @type {any} */ (require('node:child_process').ChildProcess.prototype));
  passOn(/** @type {any} */ (process).binding('spawn_sync'));
  registerHooks({
    resolve(specifier, context, next) {
      const url = addressOf(specifier, context.parentURL?.startsWith('file:') ? fileURLToPath(context.parentURL) : undefined);
      return url ? { url, shortCircuit: true } : next(specifier, context);
    },
    load: (url, context, next) => load(url, context.conditions.includes('import'), settings.mainFile) ?? next(url, context),
  });
}
