// Rewrites what Node runs and scriptc does not compile into what it does. No line moves.
/** @import { Node, SourceFile } from "typescript" */
import { dirname, relative } from "node:path";
import { Edits } from "./edits.mjs";
import { EmitterUses } from "./emitter_uses.mjs";
import { logThroughNode } from "./logging.mjs";
import { PROCESS, ProcessNames } from "./process_names.mjs";
import { ts } from "./typescript.mjs";

/**
 * @typedef {object} Settings
 * @property {string} entry The main module.
 * @property {string} emitter Where the compiler finds emitter.mts.
 * @property {string[]} logs The places, as FILE:LINE, where scriptc has refused to print a value.
 */

/** Visits every node under `node`, outermost first. @param {Node} node @param {(node: Node) => void} visit */
function walk(node, visit) {
  visit(node);
  ts.forEachChild(node, (child) => walk(child, visit));
}

/** The statement that gives `file` the emitter as `name`.
 * @param {SourceFile} file @param {string} name @param {string} module */
function importing(file, name, module) {
  const specifier = JSON.stringify(`./${relative(dirname(file.fileName), module)}`);
  const isCommonJs = /\.c[jt]s$/.test(file.fileName) || (file.fileName.endsWith(".js") && !ts.isExternalModule(file));
  return isCommonJs ? `const { emitter: ${name} } = require(${specifier}); ` : `import { emitter as ${name} } from ${specifier}; `;
}

/** A file that scriptc compiles rightly as it is stays as it is.
 * @param {string} path @param {string} text @param {Settings} settings */
export function rewrite(path, text, settings) {
  if (!text.includes("process") && settings.logs.length === 0) return text;
  let name = "process$";
  while (text.includes(name)) name += "$";

  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const [names, edits] = [new ProcessNames(file), new Edits()];
  const emitter = new EmitterUses(names, edits, name);
  const spell = (/** @type {string} */ member) => `${member === "exitCode" ? emitter.object : PROCESS}.${member}`;
  let needed = false;
  walk(file, (node) => {
    if (emitter.rewrite(node)) needed = true;
    if (names.spellOut(node, edits, spell)) needed = true;
    if (logThroughNode(node, settings.logs, names, edits)) needed = true;
  });
  if (!needed) return text;
  if (emitter.used) edits.insert(file.statements[0].getStart(), importing(file, name, settings.emitter));
  return edits.applyTo(text);
}
