// The program with its types, and small questions about its syntax.
import { ts } from "../scriptc/compiler.mjs";
import { request } from "../scriptc/request.mjs";
import { isOurs } from "../scriptc/sources.mjs";

/** @typedef {any} Node A node of TypeScript's syntax tree. scriptc's copy of TypeScript is too new to share its types. */
/** @typedef {any} TsType A type of its checker's. */

/** @type {any} */
export let checker;
/** @type {any} */
let program;
/** @type {Map<unknown, unknown>[]} */
const memories = [];

/** @param {any} loaded */
export function useProgram(loaded) {
  program = loaded;
  checker = program.getTypeChecker();
  for (const memory of memories) memory.clear();
}

/** Has a function work each answer out once for each reading of the program.
 * @template Key, Answer @param {(key: Key) => Answer} compute @returns {(key?: Key) => Answer} */
export function remembered(compute) {
  const memory = new Map();
  memories.push(memory);
  return (key) => {
    if (!memory.has(key)) memory.set(key, compute(/** @type {Key} */ (key)));
    return memory.get(key);
  };
}

/** @param {string} name */
const isOwn = (name) => request.modules.includes(name) || !(/\.d\.[cm]?ts$|\.json$|\/node_modules\//.test(name) || isOurs(name));

/** The user's modules, whether they are compiled or not. @type {() => Node[]} */
export const ownFiles = remembered(() => program.getSourceFileNames().filter(isOwn).map((/** @type {string} */ name) => program.getSourceFile(name)));

/** @type {() => Node[]} */
export const compiledFiles = remembered(() => ownFiles().filter(({ fileName }) => request.modules.includes(fileName)));

/** Whether the file declares the language's own objects, or Node's. @param {Node} file */
export const isLibrary = (file) => file.isDeclarationFile
  && (program.isSourceFileDefaultLibrary(file) || /\/(@types\/node|undici-types|@scriptc\/compiler)\//.test(file.fileName));

/** Whether it is gone once the types are stripped. @param {Node} node */
function isOnlyType(node) {
  if (ts.isExpressionWithTypeArguments(node)) return node.parent.token === ts.SyntaxKind.ImplementsKeyword;
  const isDeclared = ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isTypeParameterDeclaration(node);
  if (ts.isImportDeclaration(node)) return node.importClause?.phaseModifier === ts.SyntaxKind.TypeKeyword;
  if (ts.isImportSpecifier(node) || ts.isExportSpecifier(node) || ts.isExportDeclaration(node)) return node.isTypeOnly;
  return isDeclared || node.parent?.type === node || node.parent?.typeArguments?.includes(node);
}

/** `root` and the code under it, outermost first and without types.
 * @param {Node} root @param {(node: Node) => unknown} [isLeftOut] @returns {Node[]} */
export function codeIn(root, isLeftOut) {
  /** @type {Node[]} */
  const nodes = [];
  ts.walkPreorder(root, (/** @type {Node} */ node) => {
    if (node !== root && (isOnlyType(node) || isLeftOut?.(node))) return "skip";
    nodes.push(node);
    return undefined;
  });
  return nodes;
}

/** All the code that is compiled. @type {() => Node[]} */
export const allCode = remembered(() => compiledFiles().flatMap((file) => codeIn(file)));

/** @param {Node} node */
const isWrapper = (node) => ts.isParenthesizedExpression(node) || ts.isAsExpression(node) || ts.isTypeAssertion(node)
  || ts.isSatisfiesExpression(node) || ts.isNonNullExpression(node);

/** `node` without the parentheses and type syntax around it. @param {Node} node @returns {Node} */
export const bare = (node) => (isWrapper(node) ? bare(node.expression) : node);

/** `node` with the parentheses and type syntax around it. @param {Node} node @returns {Node} */
export const whole = (node) => (isWrapper(node.parent) ? whole(node.parent) : node);

/** The nearest node above `node` that passes the test. @param {Node} node @param {(above: Node) => unknown} test @returns {Node} */
export const above = ({ parent }, test) => (!parent || test(parent) ? parent : above(parent, test));

/** @type {(outer: Node, inner: Node) => boolean} */
export const contains = (outer, inner) => outer.pos <= inner.pos && inner.end <= outer.end && outer.getSourceFile() === inner.getSourceFile();

/** @param {Node} node */
export const isFunction = (node) => Boolean(node.parameters && node.body);

/** @param {Node} node */
export const isCall = (node) => ts.isCallExpression(node) || ts.isNewExpression(node);

/** @type {(node: Node, keyword: string) => boolean} As in `hasModifier(node, "Async")`. */
export const hasModifier = (node, keyword) => Boolean(node.modifiers?.some((/** @type {Node} */ { kind }) => kind === ts.SyntaxKind[`${keyword}Keyword`]));

/** The operator of a binary or unary expression, as it is written. @param {Node} node @returns {string | undefined} */
export function operatorOf(node) {
  if (ts.isBinaryExpression(node)) return node.operatorToken.getText();
  if (ts.isPrefixUnaryExpression(node)) return node.getText().slice(0, node.operand.pos - node.getStart());
  return ts.isPostfixUnaryExpression(node) ? node.getText().slice(-2) : undefined;
}

/** @param {Node} node */
export const isAssignment = (node) => ts.isBinaryExpression(node)
  && node.operatorToken.kind >= ts.SyntaxKind.FirstAssignment && node.operatorToken.kind <= ts.SyntaxKind.LastAssignment;

/** The object and the name in `a.b` or `a["b"]`. @param {Node} node @returns {{ object: Node, name: string } | undefined} */
export function access(node) {
  if (ts.isPropertyAccessExpression(node)) return { object: node.expression, name: node.name.text };
  const key = ts.isElementAccessExpression(node) && node.argumentExpression;
  return key && ts.isStringLiteralLike(key) ? { object: node.expression, name: key.text } : undefined;
}

/** Whether an identifier stands for a variable's value, and does not declare or label something. @param {Node} node */
export function isReference(node) {
  if (!ts.isIdentifier(node)) return false;
  const { parent } = node;
  return ts.isShorthandPropertyAssignment(parent) || ![parent.name, parent.propertyName, parent.label].includes(node);
}

/** Whether a parameter is the one that a promise's `catch` gives its reason to. @param {Node | undefined} node */
export const isReason = (node) => Boolean(node && ts.isParameter(node) && ts.isCallExpression(node.parent.parent) && access(node.parent.parent.expression)?.name === "catch");

/** Whether `node` names such a parameter, and the code takes it for an error with no test. @param {Node} node */
export function isTakenForError(node) {
  const reason = isReference(node) ? declarationOf(node) : undefined;
  return isReason(reason) && (reason.type ? reason.type.getText() !== "unknown" : true) && checker.getTypeAtLocation(node) === checker.getTypeAtLocation(reason.name);
}

/** A rejection's reason is `any` to TypeScript. Here it is `unknown`, and its message and name are strings. @param {Node} node @returns {TsType} */
export function typeOf(node) {
  const type = checker.getTypeAtLocation(node);
  if (!(type.flags & ts.TypeFlags.Any)) return type;
  if (isTakenForError(node)) return checker.getUnknownType();
  return ["message", "name"].includes(access(node)?.name ?? "") && isTakenForError(node.expression) ? checker.getStringType() : type;
}

/** @param {Node} name */
function ownSymbolOf(name) {
  const { parent } = name;
  return parent && ts.isShorthandPropertyAssignment(parent) ? checker.getShorthandAssignmentValueSymbol(parent) : checker.getSymbolAtLocation(name);
}

/** What declares a name in its own file: perhaps an import. @param {Node} name @returns {Node | undefined} */
export function bindingOf(name) {
  const symbol = ownSymbolOf(name);
  return symbol && checker.declarationsOf(symbol)[0];
}

/** What declares a variable, a function or a member, through any imports. @type {(node: Node) => Node | undefined} */
export const declarationOf = remembered((/** @type {Node} */ node) => {
  const own = ownSymbolOf(ts.isPropertyAccessExpression(node) ? node.name : node);
  const symbol = own && own.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(own) : own;
  const declarations = symbol ? checker.declarationsOf(symbol) : [];
  return declarations.find(isFunction) ?? (symbol && checker.valueDeclarationOf(symbol)) ?? declarations[0];
});

/** @param {Node | undefined} declaration */
export const isConstant = (declaration) => Boolean(declaration && (ts.isVariableDeclaration(declaration) || ts.isBindingElement(declaration))
  && ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const);

/** The expression that `node` stands for, through the names of constants. @param {Node} node @returns {Node} */
export function valueOf(node) {
  const seen = new Set();
  for (let value = bare(node); ;) {
    const declaration = ts.isIdentifier(value) && !seen.has(value) ? declarationOf(value) : undefined;
    if (!isConstant(declaration) || !ts.isVariableDeclaration(declaration) || !declaration.initializer) return value;
    seen.add(value);
    value = bare(declaration.initializer);
  }
}

/** The function that `node` is, or names for good. @param {Node} node @returns {Node | undefined} */
export function functionOf(node) {
  const value = valueOf(node);
  const found = ts.isIdentifier(value) ? declarationOf(value) : value;
  return found && isFunction(found) ? found : undefined;
}

/** @type {() => Map<Node, Node[]>} */
const referencesByDeclaration = remembered(() => Map.groupBy(allCode().filter(isReference), (name) => declarationOf(name)));

/** Each use of a variable or function in the compiled code. @param {Node} declaration */
export const referencesTo = (declaration) => referencesByDeclaration().get(declaration) ?? [];
