'use strict';
// Node alone does not have the modules that the binary carries. So where the program would start Node on
// one of them, the binary is started in Node's place. `src/scriptc/restart.rs` is the other end.

const { resolve } = require('path');

/** @type {(id: string) => any} */
const requireInternal = require;
const { internalBinding } = requireInternal('internal/bootstrap/realm');

const AS_NODE = '--procstate-as-node';
const PERMIT = 'PROCSTATE_AS_NODE=1';

/** @typedef {{ file: string, args: string[], cwd?: string, envPairs?: string[] }} SpawnOptions */
/** @typedef {(path: string) => boolean} IsCarried */

const SHELL_WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s"'\\;&|<>()])+/gs;

/** @param {string} word */
function unquoted(word) {
  return word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs, (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\([$`"\\])/g, '$1'));
}

/**
 * Has `binary` stand for `node` in a shell's command line, if the line names a carried module.
 * @type {(line: string, node: string, binary: string, isCarried: IsCarried) => string}
 */
function inShell(line, node, binary, isCarried) {
  const words = [...line.matchAll(SHELL_WORD)];
  if (!words.some(([word]) => isCarried(unquoted(word)))) return line;
  const ours = `'${binary.replaceAll("'", "'\\''")}' ${AS_NODE}`;
  const places = words.filter((word) => unquoted(word[0]) === node && /\s/.test(line[word.index + word[0].length] ?? ''));
  return places.reduceRight((text, word) => text.slice(0, word.index) + ours + text.slice(word.index + word[0].length), line);
}

/**
 * Node may be the command, come after one such as `nice`, or be in a shell's command line.
 * @type {(options: SpawnOptions, node: string, binary: string, isCarried: IsCarried) => SpawnOptions}
 */
function redirect(options, node, binary, isCarried) {
  const { file, args, cwd, envPairs = [] } = options;
  /** @type {IsCarried} */
  const names = (word) => isCarried(resolve(cwd ?? '', word));
  const place = file === node ? 0 : args.indexOf(node, 1);
  let changed = args;
  if (place >= 0 && args.slice(place + 1).some(names)) {
    changed = args.toSpliced(place, 1, place === 0 && args[0] !== node ? args[0] : binary, AS_NODE);
  } else if (args[1] === '-c' && args[2]?.includes(node)) {
    const line = inShell(args[2], node, binary, names);
    if (line !== args[2]) changed = args.with(2, line);
  }
  return changed === args ? options : { ...options, file: place === 0 ? binary : file, args: changed, envPairs: [...envPairs, PERMIT] };
}

/** @type {(binary: string, isCarried: IsCarried) => void} */
function install(binary, isCarried) {
  for (const spawner of [internalBinding('process_wrap').Process.prototype, internalBinding('spawn_sync')]) {
    const { spawn: original } = spawner;
    /** @param {any[]} parameters */
    spawner.spawn = function spawn(...parameters) {
      const node = process.execPath;
      if (typeof parameters[0] === 'object') return original.call(this, redirect(parameters[0], node, binary, isCarried));
      // Node 26 passes the options one by one.
      const [file, args, cwd, envPairs, ...rest] = parameters;
      const options = redirect({ file, args, cwd, envPairs }, node, binary, isCarried);
      return original.call(this, options.file, options.args, cwd, options.envPairs, ...rest);
    };
  }
}

module.exports = { install };
