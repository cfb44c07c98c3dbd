'use strict';
// What the graph alone shows to stand in the way of compiling a program.

const { basename } = require('node:path');

/** @typedef {import('./translate.cjs').Finding} Finding */
/** @typedef {import('./program.cjs').Program} Program */
/** @typedef {import('./walk.cjs').Module} Module */

/** @param {Module} module @returns {Finding | undefined} */
function inModule({ file, format, edges, facts }) {
  const imported = edges.find((edge) => edge.isPackage && edge.atStart);
  if (imported) return { file, line: imported.line, reason: `imports ${imported.specifier} at start-up` };
  if (format === 'json') return { file, line: 1, reason: 'is a JSON module' };
  if (!/\.[cm]?ts$/.test(file)) return { file, line: 1, reason: 'is not a TypeScript module' };
  if (file.endsWith('.cts')) return { file, line: 1, reason: 'is a CommonJS module' };
  const { commonJsName, computedLoad } = facts();
  if (commonJsName) return { file, line: commonJsName.line, reason: `uses ${commonJsName.name} of CommonJS` };
  const required = edges.find((edge) => edge.how === 'require');
  if (required) return { file, line: required.line, reason: `loads ${required.specifier} with require` };
  if (computedLoad) return { file, line: computedLoad, reason: 'loads a module whose name is computed' };
  const other = edges.find((edge) => edge.atStart && (edge.hasQuery || edge.specifier.startsWith('data:')));
  return other && { file, line: other.line, reason: 'imports a URL' };
}

/** @param {Map<string, Module>} startUp @param {string} entry @returns {Finding | undefined} */
function cycleIn(startUp, entry) {
  const [open, done] = [new Set(), new Set()];
  /** @param {string} file @returns {Finding | undefined} */
  const search = (file) => {
    open.add(file);
    for (const { target = '', atStart, specifier, line } of startUp.get(file)?.edges ?? []) {
      if (!atStart || !startUp.has(target) || done.has(target)) continue;
      const found = open.has(target) ? { file, line, reason: `imports ${specifier} in a cycle` } : search(target);
      if (found) return found;
    }
    done.add(file);
    return undefined;
  };
  return search(entry);
}

/** A module that both sides load would run twice, and have two states. @param {Program} program @returns {Finding[]} */
function sharedModules(program) {
  const startUp = program.startUp();
  return [...startUp.values()].flatMap(({ file, edges }) => edges.flatMap((edge) => {
    const shared = edge.target && !edge.atStart ? [...program.reached([edge.target]).keys()].find((each) => startUp.has(each)) : undefined;
    return shared ? [{ file, line: edge.line, reason: `import() of ${edge.specifier} shares ${basename(shared)} with the start-up part` }] : [];
  }));
}

/** @param {Program} program @returns {Finding | undefined} */
function firstObstacle(program) {
  const { tsxFinding, entry } = program;
  if (tsxFinding) return { ...tsxFinding, reason: `is written for tsx: ${tsxFinding.reason}` };
  const startUp = program.startUp();
  return [...startUp.values()].map(inModule).find(Boolean) ?? cycleIn(startUp, entry) ?? sharedModules(program)[0];
}

module.exports = { firstObstacle, sharedModules };
