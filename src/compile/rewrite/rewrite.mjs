// Rewrites what Node runs and scriptc does not compile into what it does. No line moves.
/** @import { Node, SourceFile } from "typescript" */
import { dirname, relative } from "node:path";
import { Edits, Helper } from "./edits.mjs";
import { EmitterUses } from "./emitter_uses.mjs";
import { followBundle } from "./own_paths.mjs";
import { PROCESS, ProcessNames } from "./process_names.mjs";
import { makeRepair } from "./repairs.mjs";
import { ts } from "./typescript.mjs";

/**
 * @typedef {object} Settings
 * @property {string} entry The main module.
 * @property {string} helpers The folder in which the compiler finds our .mts modules.
 * @property {boolean} mentionsIsland
 * @property {import("./repairs.mjs").Repair[]} repairs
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
  const repairs = settings.repairs.filter(({ file }) => file === path);
  if (!/process|import\.meta/.test(text) && repairs.length === 0) return text;
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const [names, edits] = [new ProcessNames(file), new Edits()];
  const [emitter, paths] = [new Helper("emitter", text), new Helper("paths", text)];
  const emitterUses = new EmitterUses(names, edits, emitter);
  const spell = (/** @type {string} */ member) => `${member === "exitCode" ? emitter.name : PROCESS}.${member}`;
  // Only a program that loads Node has a folder of modules in its bundle.
  const loadsNode = settings.mentionsIsland || process.argv.includes("--dynamic");

  let needed = repairs.length > 0;
  walk(file, (node) => {
    if (emitterUses.rewrite(node)) needed = true;
    if (names.spellOut(node, edits, spell)) needed = true;
    if (loadsNode && followBundle(node, settings.entry, edits, paths)) needed = true;
  });
  if (!needed) return text;
  for (const repair of repairs) makeRepair(file, repair, names, edits);
  const imports = [emitter, paths].filter(({ isUsed }) => isUsed).map((helper) => importing(file, helper, settings.helpers));
  // Comments before the first statement may be directives, which count only there.
  const [start, edited] = [file.statements[0].getStart(), edits.applyTo(text)];
  return edited.slice(0, start) + imports.join("") + edited.slice(start);
}
