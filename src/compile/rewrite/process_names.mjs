// Works out which expressions of one file mean `process`, or a member of it.
/** @import { Declaration, MemberName, Node, SourceFile, TypeChecker, VariableDeclaration } from "typescript" */
/** @import { Edits } from "./edits.mjs" */
import { ts } from "./typescript.mjs";

/** No program can take this name away, as it can `process`. */
export const PROCESS = "globalThis.process";

/** A name that is bound to one of these holds its value of that moment. The others never change. */
const CHANGING = new Set(["exitCode", "title", "connected"]);

/** @param {Node | undefined} node */
const namesModule = (node) => !!node && ts.isStringLiteralLike(node) && /^(node:)?process$/.test(node.text);

/** `node` without the parentheses and type syntax around it. @param {Node} node @returns {Node} */
export function bare(node) {
  const wraps =
    ts.isParenthesizedExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isNonNullExpression(node);
  return wraps ? bare(node.expression) : node;
}

/** The object and the name in `a.b` or `a["b"]`. @param {Node} node */
export function access(node) {
  if (ts.isPropertyAccessExpression(node)) return { object: node.expression, name: node.name.text };
  if (ts.isElementAccessExpression(node) && ts.isStringLiteralLike(node.argumentExpression)) {
    return { object: node.expression, name: node.argumentExpression.text };
  }
  return undefined;
}

/** @param {VariableDeclaration} variable */
function isAloneInConst({ parent: list }) {
  if (!ts.isVariableDeclarationList(list) || !ts.isVariableStatement(list.parent)) return false;
  return list.declarations.length === 1 && list.flags & ts.NodeFlags.Const && !list.parent.modifiers;
}

export class ProcessNames {
  /** @type {TypeChecker} */
  #checker;

  /** @param {SourceFile} file */
  constructor(file) {
    // With no library and no other file, a name that has no declaration is a global.
    const options = { noLib: true, noResolve: true, allowJs: true, types: [] };
    const host = { ...ts.createCompilerHost(options), getSourceFile: () => file, fileExists: () => false };
    this.#checker = ts.createProgram([file.fileName], options, host).getTypeChecker();
  }

  /** @param {MemberName} name @returns {Declaration | undefined} */
  declarationOf(name) {
    const symbol = ts.isShorthandPropertyAssignment(name.parent)
      ? this.#checker.getShorthandAssignmentValueSymbol(name.parent)
      : this.#checker.getSymbolAtLocation(name);
    // In a JavaScript file, an assignment to a global's member counts as a declaration of the global.
    return symbol?.declarations?.find((found) => !ts.isIdentifier(found) && !ts.isSourceFile(found));
  }

  /** The function that `node` is, or names for good in this file. @param {Node} node */
  functionOf(node) {
    const declaration = ts.isIdentifier(node) ? this.declarationOf(node) : node;
    const isConstant = declaration && ts.isVariableDeclaration(declaration) && declaration.parent.flags & ts.NodeFlags.Const;
    const found = isConstant && !declaration.type ? declaration.initializer : declaration;
    if (!found) return undefined;
    return ts.isArrowFunction(found) || ts.isFunctionExpression(found) || ts.isFunctionDeclaration(found) ? found : undefined;
  }

  /** @param {Node} node @param {string[]} names */
  isGlobal(node, ...names) {
    if (!ts.isIdentifier(node) || !names.includes(node.text)) return false;
    const declaration = this.declarationOf(node);
    return !declaration || (ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Ambient) !== 0;
  }

  /** @param {Node} expression @returns {boolean} */
  isProcess(expression) {
    const node = bare(expression);
    if (ts.isIdentifier(node)) return this.isGlobal(node, "process") || this.#boundTo(this.declarationOf(node)) === "";
    if (ts.isCallExpression(node)) return this.isGlobal(node.expression, "require") && namesModule(node.arguments[0]);
    const member = access(node);
    if (member?.name === "process") return this.isGlobal(bare(member.object), "globalThis", "global");
    return member?.name === "default" && this.isProcess(member.object);
  }

  /** The member of `process` that this expression is, if any. @param {Node} node */
  memberOf(node) {
    if (ts.isIdentifier(node)) return this.#boundTo(this.declarationOf(node)) || undefined;
    const member = access(node);
    return member && this.isProcess(member.object) ? member.name : undefined;
  }

  /** The member that a declaration gives another name to, or "" for `process` itself.
   * @param {Node | undefined} node @returns {string | undefined} */
  #boundTo(node) {
    if (!node) return undefined;
    if (ts.isVariableDeclaration(node)) {
      const isConst = ts.getCombinedNodeFlags(node) & ts.NodeFlags.Const;
      const value = node.initializer && bare(node.initializer);
      // Only an earlier name is followed, so that a circle of names ends.
      const leadsOn = value && ts.isIdentifier(value) && (this.declarationOf(value)?.pos ?? -1) >= node.pos;
      return isConst && value && !leadsOn && this.isProcess(value) ? "" : undefined;
    }
    if (ts.isBindingElement(node)) {
      const member = (node.propertyName ?? node.name).getText();
      return this.#isDestructuring(node.parent.parent) && !CHANGING.has(member) ? member : undefined;
    }
    const isImport = ts.isImportClause(node) || ts.isNamespaceImport(node) || ts.isImportSpecifier(node);
    if (!isImport || !namesModule(ts.findAncestor(node, ts.isImportDeclaration)?.moduleSpecifier)) return undefined;
    const member = ts.isImportSpecifier(node) ? (node.propertyName ?? node.name).text : "default";
    return member === "default" ? "" : CHANGING.has(member) ? undefined : member;
  }

  /** Whether `node` is the whole of `const { a, b: c } = process`. @param {Node} node */
  #isDestructuring(node) {
    if (!ts.isVariableDeclaration(node) || !ts.isObjectBindingPattern(node.name) || !isAloneInConst(node)) return false;
    const isPlain = node.name.elements.every(
      (part) => !part.dotDotDotToken && !part.initializer && ts.isIdentifier(part.name) && ts.isIdentifier(part.propertyName ?? part.name),
    );
    return isPlain && !!node.initializer && this.isProcess(node.initializer);
  }

  /** If `node` declares or uses another name for `process` or a member, spells it out. Says whether
   * scriptc would have refused it.
   * @param {Node} node @param {Edits} edits @param {(member: string) => string} spell */
  spellOut(node, edits, spell) {
    if (ts.isImportDeclaration(node) && namesModule(node.moduleSpecifier) && !node.importClause?.isTypeOnly) {
      edits.replace(node, "export {};");
      return !node.importClause?.name || !!node.importClause.namedBindings;
    }
    if (ts.isVariableDeclaration(node) && ts.isObjectBindingPattern(node.name) && this.#isDestructuring(node)) {
      const parts = node.name.elements.map(({ propertyName, name }) => [name.getText(), (propertyName ?? name).getText()]);
      const copies = parts.filter(([, member]) => CHANGING.has(member));
      edits.replace(node.parent.parent, copies.map(([name, member]) => `const ${name} = ${spell(member)};`).join(" ") || ";");
      return true;
    }
    if (ts.isVariableDeclaration(node) && ts.isIdentifier(node.name) && isAloneInConst(node) && this.#boundTo(node) === "") {
      edits.replace(node.parent.parent, ";");
    }
    if (access(node)?.name === "default" && this.isProcess(node)) edits.replace(node, PROCESS);
    if (!ts.isIdentifier(node)) return false;
    const isShorthand = ts.isShorthandPropertyAssignment(node.parent);
    const isUse = isShorthand || !("name" in node.parent && node.parent.name === node);
    const member = isUse ? this.#boundTo(this.declarationOf(node)) : undefined;
    if (member !== undefined) edits.replace(node, (isShorthand ? `${node.text}: ` : "") + (member ? spell(member) : PROCESS));
    return false;
  }
}
