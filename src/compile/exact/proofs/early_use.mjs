// Finds a variable or a field that may be read before it is set. Node throws or gives undefined there, and compiled
// code reads whatever is in its place.
/** @import { Node } from "../../typed/program.mjs" */
import { ts } from "../../scriptc/compiler.mjs";
import { literalsOf, writeOf } from "../../typed/literals.mjs";
import { callAt } from "../../typed/names.mjs";
import { allCode, bare, codeIn, contains, declarationOf, functionOf, hasModifier, isCall, isReference, operatorOf } from "../../typed/program.mjs";
import { baseOf, ownCode, runBy, waits } from "./effects.mjs";

const NEVER_THROWS = /^(console\.\w+|Date\.now|Map|Set|process\.(on|once)|set(Immediate|Interval|Timeout))$/;

/** Whether a statement only gives names to functions, and runs none. @param {Node} statement */
function onlyDefines(statement) {
  const definesFunctions = ts.isVariableStatement(statement)
    && statement.declarationList.declarations.every((/** @type {Node} */ { initializer }) => initializer && functionOf(initializer) === bare(initializer));
  return definesFunctions || ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement);
}

/** The code of `root`, and of each function and class that it names, at any depth. @param {Node} root */
function namedFrom(root) {
  const roots = new Set([root]);
  /** @type {Node[]} */
  const code = [];
  for (const each of roots) {
    for (const node of codeIn(each)) {
      code.push(node);
      const named = isReference(node) ? functionOf(node) ?? declarationOf(node) : undefined;
      if (named?.getSourceFile() === root.getSourceFile() && (named.body || ts.isClassDeclaration(named))) roots.add(named);
    }
  }
  return code;
}

/** @param {Node} node */
const listensToTheEnd = (node) => /^process\.(on|once|addListener|prepend\w+)$/.test(callAt(node)?.name ?? "")
  && (literalsOf(node.arguments[0])?.some((name) => name === "exit" || name === "uncaughtException") ?? true);

/** A name of one of a module's variables that may be read before its declaration has run. @param {Node} file @returns {Node | undefined} */
export function earlyName(file) {
  /** The code that has been handed on as a callback, and that of it which an error would run. @type {[Node[], Node[]]} */
  let [handed, atEnd] = [[], []];
  for (const statement of file.statements) {
    const isLater = (/** @type {Node} */ node) => {
      const declaration = isReference(node) ? declarationOf(node) : undefined;
      const owner = declaration && (ts.isClassDeclaration(declaration) ? declaration : [...file.statements].find((each) => (
        ts.isVariableStatement(each) && each.declarationList.declarations.some((/** @type {Node} */ { name }) => declaration.name && contains(name, declaration.name))
      )));
      return owner?.parent === file && (owner.pos > statement.pos || (owner === statement && !ts.isClassDeclaration(owner)));
    };
    const own = ts.isFunctionDeclaration(statement) ? [] : ownCode(statement);
    const { code, isOpen } = runBy(own);
    const named = onlyDefines(statement) ? [] : namedFrom(statement);
    const mayThrow = own.some((node) => ts.isThrowStatement(node) || (isCall(node) && !NEVER_THROWS.test(callAt(node)?.name ?? "")));
    handed = [...handed, ...named.filter((node) => !own.includes(node))].filter(isLater);
    const early = [...code.filter(isLater), ...(isOpen || own.some(waits) ? handed : []), ...(mayThrow ? atEnd.filter(isLater) : [])];
    if (early.length > 0) return early[0];
    atEnd = [...atEnd, ...(named.some(listensToTheEnd) ? handed : [])];
  }
  return undefined;
}

/** @param {Node} declaration A class. @returns {Node[]} */
const fieldsOf = (declaration) => declaration.members.filter((/** @type {Node} */ member) => ts.isPropertyDeclaration(member) && !hasModifier(member, "Static"));

/** @param {Node} declaration A class. @returns {Node[]} */
function fieldsBelow(declaration) {
  const subclasses = allCode().filter((node) => ts.isClassDeclaration(node) && baseOf(node) === declaration);
  return subclasses.flatMap((subclass) => [...fieldsOf(subclass), ...fieldsBelow(subclass)]);
}

/** Whether making an instance of the class reads no field before it is set. @param {Node} declaration */
export function setsFieldsFirst(declaration) {
  const unset = new Set([...fieldsOf(declaration).filter((field) => field.initializer || !field.postfixToken), ...fieldsBelow(declaration)]);
  const steps = [...fieldsOf(declaration).filter(({ initializer }) => initializer), ...declaration.members.find(ts.isConstructorDeclaration)?.body.statements ?? []];
  return steps.every((step) => {
    const own = ownCode(step);
    const { code, isOpen } = runBy(own);
    const readsUnset = code.some((node) => ts.isPropertyAccessExpression(node) && unset.has(declarationOf(node)) && operatorOf(writeOf(node) ?? node) !== "=");
    const mayEscape = isOpen && unset.size > 0 && codeIn(step).some((node) => node.kind === ts.SyntaxKind.ThisKeyword && !unset.has(declarationOf(node.parent)));
    unset.delete(ts.isExpressionStatement(step) && operatorOf(step.expression) === "=" ? declarationOf(step.expression.left) : step);
    return !readsUnset && !mayEscape;
  });
}
