// Rewrites what Node runs and scriptc does not compile into what it does. No line moves.
/** @import { Node, SourceFile } from "typescript" */
import { dirname, relative } from "node:path";
import { Edits, Helper } from "./edits.mjs";
import { EmitterUses } from "./emitter_uses.mjs";
import { logThroughNode } from "./logging.mjs";
import { followBundle } from "./own_paths.mjs";
import { PROCESS, ProcessNames } from "./process_names.mjs";
import { ts } from "./typescript.mjs";

/**
 * @typedef {object} Settings
 * @property {string} entry The main module.
 * @property {string} helpers The folder in which the compiler finds our .mts modules.
 * @property {boolean} mentionsIsland
 * @property {string[]} logs The places, as FILE:LINE, where scriptc has refused to print a value.
 */

/** Visits every node under `node`, outermost first. @param {Node} node @param {(node: Node) => void} visit */
function walk(node, visit) {
  visit(node);
  ts.forEachChild(node, (child) => walk(child, visit));
}

/** The statement that gives `file` a helper. @param {SourceFile} file @param {Helper} helper @param {string} folder */
function importing(file, { module, name }, folder) {
  const specifier = JSON.stringify(`./${relative(dirname(file.fileName), `${folder}/${module}.mts`)}`);
  const isCommonJs = /\.c[jt]s$/.test(file.fileName) || (file.fileName.endsWith(".js") && !ts.isExternalModule(file));
  if (isCommonJs) return `const { ${module}: ${name} } = require(${specifier}); `;
  return `import { ${module} as ${name} } from ${specifier}; `;
}

/** A file that scriptc compiles rightly as it is stays as it is.
 * @param {string} path @param {string} text @param {Settings} settings */
export function rewrite(path, text, settings) {
  if (!/process|import\.meta/.test(text) && settings.logs.length === 0) return text;
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const [names, edits] = [new ProcessNames(file), new Edits()];
  const [emitter, paths] = [new Helper("emitter", text), new Helper("paths", text)];
  const emitterUses = new EmitterUses(names, edits, emitter);
  const spell = (/** @type {string} */ member) => `${member === "exitCode" ? emitter.name : PROCESS}.${member}`;
  // Only a program that loads Node has a folder of modules in its bundle.
  const loadsNode = settings.mentionsIsland || process.argv.includes("--dynamic");

  let needed = false;
  walk(file, (node) => {
    if (emitterUses.rewrite(node)) needed = true;
    if (names.spellOut(node, edits, spell)) needed = true;
    if (logThroughNode(node, settings.logs, names, edits)) needed = true;
    if (loadsNode && followBundle(node, settings.entry, edits, paths)) needed = true;
  });
  if (!needed) return text;
  for (const helper of [emitter, paths].filter(({ isUsed }) => isUsed)) {
    edits.insert(file.statements[0].getStart(), importing(file, helper, settings.helpers));
  }
  return edits.applyTo(text);
}
