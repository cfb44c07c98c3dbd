// Names each use of the language's library or of Node's, as in `fs.readFileSync`, `process.stdout.write` or `Array.map`.
/** @import { Node } from "./program.mjs" */
import { isBuiltin } from "node:module";
import { ts } from "../scriptc/compiler.mjs";
import { kindsOf, OWN_KINDS } from "./kinds.mjs";
import { above, access, bare, bindingOf, isAssignment, isCall, isConstant, isLibrary, isReference, operatorOf, typeOf, whole } from "./program.mjs";

/**
 * @typedef {object} Use
 * @property {string} name
 * @property {"call" | "new" | "read" | "write"} form
 * @property {Node[]} args For a write, the new value.
 * @property {Node} node The whole call, assignment or read.
 * @property {Node} member The expression that names it.
 * @property {Node} [receiver] The value whose member it is, unless that is a module or a global.
 */

/** The globals, and members of modules, that have members of their own and of which there is only one. */
const HOLDERS = new Set([
  "Array", "Buffer", "Date", "JSON", "Math", "Number", "Object", "Promise", "String", "console", "fs.constants", "os.constants",
  "os.constants.signals", "performance", "process.env", "process.stderr", "process.stdin", "process.stdout",
]);
const SYNONYMS = new Map([
  ["buffer.Buffer", "Buffer"], ["fs.promises", "fs/promises"], ["global", "globalThis"], ["path.posix", "path"],
  ["perf_hooks.performance", "performance"], ["url.URL", "URL"],
]);
/** A name that is bound to one of these holds its value of that moment. The others never change. */
const CHANGING = /^process\.(connected$|env\.|exitCode$|title$)/;

/** @param {string | undefined} path */
export const isHolder = (path) => path !== undefined && (HOLDERS.has(path) || path === "globalThis" || ["#island", "import.meta"].includes(path) || isBuiltin(path));

/** @type {(holder: string, member: string) => string} */
function joined(holder, member) {
  const path = member === "default" ? holder : holder === "globalThis" ? member : `${holder}.${member}`;
  return SYNONYMS.get(path) ?? path;
}

/** The path of what a declaration gives another name to, if that is the library's. @param {Node | undefined} node @returns {string | undefined} */
export function pathBoundBy(node) {
  if (!node) return undefined;
  if (ts.isImportClause(node) || ts.isNamespaceImport(node) || ts.isImportSpecifier(node)) {
    const from = above(node, ts.isImportDeclaration).moduleSpecifier.text.replace(/^@scriptc\/node$/, "#island");
    if (!isBuiltin(from) && from !== "#island") return undefined;
    return joined(from.replace(/^node:/, ""), ts.isImportSpecifier(node) ? (node.propertyName ?? node.name).text : "default");
  }
  const variable = ts.isBindingElement(node) ? node.parent.parent : node;
  if (!isConstant(node) || !ts.isVariableDeclaration(variable) || !variable.initializer) return undefined;
  // Only an earlier name is followed, so that a circle of names ends.
  const value = bare(variable.initializer);
  const source = ts.isIdentifier(value) ? bindingOf(value) : undefined;
  const holder = source?.getSourceFile() === node.getSourceFile() && source.pos >= variable.pos ? undefined : pathOf(value);
  if (!holder || !isHolder(holder)) return undefined;
  if (variable === node) return holder;
  const key = node.propertyName ?? node.name;
  const path = node.initializer || node.dotDotDotToken || !ts.isIdentifier(key) ? undefined : joined(holder, key.text);
  return path && !CHANGING.test(path) ? path : undefined;
}

/** The path of the global, or the member of a built-in module, that `expression` is. @param {Node} expression @returns {string | undefined} */
export function pathOf(expression) {
  const node = bare(expression);
  if (ts.isIdentifier(node)) {
    const binding = bindingOf(node);
    return !binding || isLibrary(binding.getSourceFile()) ? joined("globalThis", node.text) : pathBoundBy(binding);
  }
  if (ts.isMetaProperty(node)) return node.getText();
  const member = access(node);
  const holder = member && pathOf(member.object);
  return member && holder && isHolder(holder) ? joined(holder, member.name) : undefined;
}

/** The library's name for the type of a receiver. Several are joined by `|`. @param {Node} object */
function classOf(object) {
  const kinds = kindsOf(typeOf(object)).filter((kind) => kind !== "undefined" && kind !== "null");
  const names = kinds.map((kind) => ({ string: "String", number: "Number", boolean: "Boolean", tuple: "Array" })[kind] ?? kind);
  return names.every((name) => OWN_KINDS.includes(name)) ? undefined : [...new Set(names)].sort().join("|");
}

/** @param {Node} node @returns {Pick<Use, "name" | "receiver"> | undefined} */
function named(node) {
  const member = access(node);
  const path = member || isReference(node) ? pathOf(node) : undefined;
  if (path || !member) return path ? { name: path } : undefined;
  const binding = ts.isPropertyAccessExpression(node) ? bindingOf(node.name) : undefined;
  // The program's own classes may extend the library's, and its records have the members of every object.
  const isOwn = binding && !binding.getSourceFile().isDeclarationFile;
  const owner = classOf(member.object) ?? (binding?.parent.name?.text === "Object" ? "object" : undefined);
  return owner && !isOwn ? { name: `${owner}.${member.name}`, receiver: member.object } : undefined;
}

/** The use of the library that the name or member `member` stands in, if it is the library's. @param {Node} member @returns {Use | undefined} */
export function useAt(member) {
  const found = named(member);
  if (!found) return undefined;
  const outer = whole(member);
  const { parent } = outer;
  if (isCall(parent) && parent.expression === outer) {
    return { ...found, member, node: parent, form: ts.isNewExpression(parent) ? "new" : "call", args: [...parent.arguments ?? []] };
  }
  if (isAssignment(parent) && parent.left === outer) return { ...found, member, node: parent, form: "write", args: [parent.right] };
  const isChanged = ts.isDeleteExpression(parent) || ["++", "--"].includes(operatorOf(parent) ?? "");
  return { ...found, member, node: isChanged ? parent : member, form: isChanged ? "write" : "read", args: [] };
}

/** The use of the library that a call is. @param {Node} node */
export const callAt = (node) => (isCall(node) ? useAt(bare(node.expression)) : undefined);
