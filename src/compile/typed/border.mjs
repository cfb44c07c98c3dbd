// The border between compiled code and Node: which modules and which values are on Node's side.
/** @import { Node } from "./program.mjs" */
import { isBuiltin } from "node:module";
import { ts } from "../scriptc/compiler.mjs";
import { isOurs } from "../scriptc/sources.mjs";
import { kindsOf, PRIMITIVES } from "./kinds.mjs";
import { above, allCode, bare, bindingOf, compiledFiles, isCall, isConstant, ownFiles, remembered, typeOf, whole } from "./program.mjs";

/** @param {Node} node */
export const isImportCall = (node) => ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword;

/** The file that a specifier's types come from. @param {Node} specifier @returns {Node | undefined} */
function fileOf(specifier) {
  const module = ts.isStringLiteralLike(specifier) ? bindingOf(specifier) : undefined;
  return module && ts.isSourceFile(module) ? module : undefined;
}

/** @param {Node} specifier */
function namesPackage(specifier) {
  const file = fileOf(specifier);
  return !isBuiltin(specifier.text) && !(file && (compiledFiles().includes(file) || isOurs(file.fileName) || file.fileName.endsWith(".json")));
}

/** The program's own modules that `import()` leads to, and all below them. @type {() => Node[]} */
export const filesInNode = remembered(() => {
  const files = new Set(allCode().filter(isImportCall).map((call) => fileOf(call.arguments[0])));
  for (const file of files) for (const specifier of ownFiles().includes(file) ? file.imports : []) files.add(fileOf(specifier));
  return ownFiles().filter((file) => files.has(file) && !compiledFiles().includes(file));
});

/** Whether the program imports a package at start-up, or has an `import()` of something that is not compiled. */
export const holdsNodeValues = () => allCode().some((node) => {
  const specifier = isImportCall(node) ? node.arguments[0] : node.moduleSpecifier;
  return specifier && ts.isStringLiteralLike(specifier) && namesPackage(specifier);
});

/** The call that takes `node`, as an argument or inside a literal that is one. @param {Node} node @returns {Node | undefined} */
export function callTaking(node) {
  const outer = whole(node);
  const { parent } = outer;
  if (ts.isArrayLiteralExpression(parent)) return callTaking(parent);
  if (ts.isPropertyAssignment(parent) || ts.isShorthandPropertyAssignment(parent)) return callTaking(parent.parent);
  return isCall(parent) && parent.expression !== outer ? parent : undefined;
}

/** Whether `node` is an argument of one of Node's functions. @param {Node} node */
export function goesToNode(node) {
  const call = callTaking(node);
  return Boolean(call && isNodes(call.expression));
}

/** Whether a variable gets its value from Node. @param {Node} binding @returns {boolean} */
export function isBoundInNode(binding) {
  if (ts.isBindingElement(binding)) return isBoundInNode(binding.parent.parent);
  if (ts.isParameter(binding)) return goesToNode(binding.parent);
  if (ts.isVariableDeclaration(binding)) {
    const source = binding.initializer ?? (ts.isForOfStatement(binding.parent.parent) && binding.parent.parent.expression);
    return Boolean(isConstant(binding) && source && isNodes(source));
  }
  const isImport = ts.isImportClause(binding) || ts.isNamespaceImport(binding) || ts.isImportSpecifier(binding);
  return isImport && namesPackage(above(binding, ts.isImportDeclaration).moduleSpecifier);
}

/** @type {Set<Node>} */
const asking = new Set();

/** @param {Node} node */
function comesFromNode(node) {
  if (isImportCall(node)) return ts.isStringLiteralLike(node.arguments[0]) && namesPackage(node.arguments[0]);
  if (ts.isIdentifier(node)) return Boolean(bindingOf(node) && isBoundInNode(bindingOf(node)));
  const goesOn = isCall(node) || ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node) || ts.isAwaitExpression(node);
  return goesOn && isNodes(node.expression);
}

/** Whether the value is an object or a function that stays in Node. @type {(node: Node) => boolean} */
export const isNodes = remembered((/** @type {Node} */ expression) => {
  const kinds = kindsOf(typeOf(expression));
  // A constant may be named in its own value.
  if (asking.has(expression) || kinds.every((kind) => PRIMITIVES.includes(kind))) return false;
  asking.add(expression);
  const answer = kinds.includes("foreign") || comesFromNode(bare(expression));
  asking.delete(expression);
  return answer;
});
