// scriptc knows `process` only by that name. This spells out the other names that a file has for it and its members.
/** @import { Node } from "../typed/program.mjs" */
/** @import { Edits } from "./edits.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { pathBoundBy, pathOf } from "../typed/names.mjs";
import { access, bindingOf, isConstant, isReference } from "../typed/program.mjs";

/** No program can take this name away, as it can `process`. */
export const PROCESS = "globalThis.process";

/** @param {Node} node */
export const isProcess = (node) => pathOf(node) === "process";

/** @type {(path: string | undefined) => string | undefined} The member, or "" for `process` itself. */
const memberIn = (path) => (path === "process" ? "" : /^process\.(.+)/.exec(path ?? "")?.[1]);

/** The member of `process` that this expression is, if any. @param {Node} node */
export const memberOf = (node) => memberIn(pathOf(node)) || undefined;

/** Whether a variable has a `const` statement to itself. @param {Node} variable */
function isAloneInConst(variable) {
  const { parent: list } = variable;
  return isConstant(variable) && ts.isVariableStatement(list.parent) && list.declarations.length === 1 && !list.parent.modifiers;
}

/** Whether `node` is the whole of `const { a, b: c } = process`. @param {Node} node */
function isDestructuring(node) {
  if (!ts.isVariableDeclaration(node) || !ts.isObjectBindingPattern(node.name) || !isAloneInConst(node)) return false;
  const isPlain = node.name.elements.every(
    (/** @type {Node} */ part) => !part.dotDotDotToken && !part.initializer && ts.isIdentifier(part.name) && ts.isIdentifier(part.propertyName ?? part.name),
  );
  return isPlain && Boolean(node.initializer) && isProcess(node.initializer);
}

/** If `node` declares or uses another name for `process` or a member, spells it out. Says whether
 * scriptc would have refused it.
 * @param {Node} node @param {Edits} edits @param {(member: string) => string} spell */
export function spellOut(node, edits, spell) {
  if (ts.isImportDeclaration(node) && /^(node:)?process$/.test(node.moduleSpecifier.text)) {
    edits.replace(node, "export {};");
    return !node.importClause?.name || Boolean(node.importClause.namedBindings);
  }
  if (isDestructuring(node)) {
    /** @type {Node[]} */
    const copies = node.name.elements.filter((/** @type {Node} */ part) => !pathBoundBy(part));
    edits.replace(node.parent.parent, copies.map(({ name, propertyName }) => `const ${name.text} = ${spell((propertyName ?? name).text)};`).join(" ") || ";");
    return true;
  }
  if (ts.isVariableDeclaration(node) && ts.isIdentifier(node.name) && isAloneInConst(node) && memberIn(pathBoundBy(node)) !== undefined) {
    edits.replace(node.parent.parent, ";");
    return pathBoundBy(node) !== "process";
  }
  if (access(node)?.name === "default" && isProcess(node)) edits.replace(node, PROCESS);
  const member = isReference(node) ? memberIn(pathBoundBy(bindingOf(node))) : undefined;
  if (member !== undefined) edits.replace(node, (ts.isShorthandPropertyAssignment(node.parent) ? `${node.text}: ` : "") + (member ? spell(member) : PROCESS));
  return false;
}
