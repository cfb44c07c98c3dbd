'use strict';
// `#island` and `@scriptc/node` as modules, for a program that runs in Node. `check` gives stock Node this file too.

const { dirname } = require('path');
const { createCalls } = require('./island_calls.cjs');

const SCHEME = 'procstate:';
const KEY = 'procstate.calls';

/**
 * The address of the module that a specifier means, if it is one of the two.
 * @type {(specifier: string, parent: string | null | undefined) => string | undefined}
 */
function addressOf(specifier, parent) {
  if (specifier === '#island') return `${SCHEME}island`;
  // Its calls find modules from the caller's folder.
  if (specifier === '@scriptc/node') return `${SCHEME}node?${encodeURIComponent(parent ? dirname(parent) : '.')}`;
  return undefined;
}

/**
 * What a load hook answers for such an address.
 * @type {(address: string, isImport: boolean, mainFile: string) => import('module').LoadFnOutput | undefined}
 */
function load(address, isImport, mainFile) {
  if (!address.startsWith(SCHEME)) return undefined;
  if (!(Symbol.for(KEY) in process)) Object.defineProperty(process, Symbol.for(KEY), { value: createCalls(dirname(mainFile)) });
  const [, folder] = address.split('?');
  const calls = `process[Symbol.for('${KEY}')]${folder ? `.forModule(${JSON.stringify(decodeURIComponent(folder))})` : ''}`;
  const source = isImport ? `export const { call, callSync } = ${calls};` : `({ call: exports.call, callSync: exports.callSync } = ${calls});`;
  return { format: isImport ? 'module' : 'commonjs', source, shortCircuit: true };
}

module.exports = { addressOf, load };
