'use strict';
// What a program that is written for tsx needs of the binary when it loads a module that the build did not foresee.

const { readFileSync } = require('fs');
const { TYPESCRIPT, findAsTsx } = require('./tsx_names.cjs');

/** @type {(id: string) => any} */
const requireInternal = require;

/**
 * tsx needs no `with { type: "json" }`, and then makes each key an export.
 * @param {string} json
 */
function jsonAsModule(json) {
  const text = json.replace(/^\ufeff/, '');
  const value = JSON.parse(text);
  const keys = value?.constructor === Object ? Object.keys(value).filter((key) => key !== 'default' && key.isWellFormed()) : [];
  const named = keys.map((key, place) => `const v${place} = all[${JSON.stringify(key)}]; export { v${place} as ${JSON.stringify(key)} };`);
  return `const all = JSON.parse(${JSON.stringify(text)}); export default all; ${named.join(' ')}`;
}

/**
 * The binary has no esbuild, so Node's own transformer stands in. It has enums, but no decorators or JSX.
 * @param {string} path
 * @returns {{ format: string, source: string } | undefined}
 */
function transformed(path) {
  if (!TYPESCRIPT.test(path)) return undefined;
  try {
    const options = { mode: 'transform', sourceMap: true, filename: path, transform: { verbatimModuleSyntax: false } };
    const { code, map } = requireInternal('internal/deps/amaro/dist/index').transformSync(readFileSync(path, 'utf8'), options);
    const isModule = requireInternal('internal/bootstrap/realm').internalBinding('contextify').containsModuleSyntax(code, path);
    const source = `${code}\n//# sourceMappingURL=data:application/json;base64,${require('buffer').Buffer.from(map).toString('base64')}`;
    return { format: isModule ? 'module' : 'commonjs', source };
  } catch {
    // Node says what is wrong.
    return undefined;
  }
}

module.exports = { findAsTsx, jsonAsModule, transformed };
