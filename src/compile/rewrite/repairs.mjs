// Changes that only the types could call for, so they are made where scriptc has refused the program.
// None changes what the program means.
/** @import { Node, TypeNode } from "typescript" */
/** @import { Edits } from "./edits.mjs" */
/** @import { ProcessNames } from "./process_names.mjs" */
import { bare } from "./process_names.mjs";
import { ts } from "./typescript.mjs";

/**
 * @typedef {object} Repair
 * @property {keyof typeof REPAIRS} kind
 * @property {string} file
 * @property {number} line
 * @property {number} column
 */

/** The declaration or cast whose type `value` must fit, if it is in this file.
 * @param {Node} value @param {ProcessNames} names @returns {Node | undefined} */
function destinationOf(value, names) {
  const { parent } = value;
  if (ts.isAsExpression(value)) return value;
  if (ts.isParenthesizedExpression(parent) || ts.isAwaitExpression(parent)) return destinationOf(parent, names);
  if (ts.isVariableDeclaration(parent) || ts.isPropertyDeclaration(parent) || ts.isArrowFunction(parent)) return parent;
  if (ts.isReturnStatement(parent)) return ts.findAncestor(parent, ts.isFunctionLike);
  if (ts.isBinaryExpression(parent) && parent.right === value) {
    const name = ts.isPropertyAccessExpression(parent.left) ? parent.left.name : parent.left;
    return ts.isMemberName(name) ? names.declarationOf(name) : undefined;
  }
  if (!ts.isCallExpression(parent)) return undefined;
  return names.functionOf(parent.expression)?.parameters[parent.arguments.findIndex((argument) => argument === value)];
}

/** Gives a declaration, a function's result or a cast the type `any`. @param {Node} node @param {Edits} edits */
function makeAny(node, edits) {
  const isAsync = ts.isFunctionLike(node) && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Async;
  const any = isAsync ? "Promise<any>" : "any";
  const { type } = /** @type {{ type?: TypeNode }} */ (node);
  const whole = isAsync && type && ts.isTypeReferenceNode(type) ? type.typeArguments?.[0] : type;
  if (whole) {
    // The old type stays in, so that its import is still used.
    edits.replace(whole, `any | (${whole.getText().replace(/\s+/g, " ")})`);
  } else if (ts.isFunctionLike(node)) {
    const close = node.getChildren().find(({ kind }) => kind === ts.SyntaxKind.CloseParenToken);
    if (close) edits.insert(close.end, `: ${any}`);
  } else if (ts.isParameter(node) && node.parent.getText().replace(/^async\s+/, "").startsWith(node.getText())) {
    edits.replace(node, `(${node.getText()}: any)`);
  } else if (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node) || ts.isParameter(node)) {
    edits.insert((("questionToken" in node && node.questionToken) || node.name).end, ": any");
  }
}

/** Each gets the innermost node at the refused place, and makes its change to that or one around it.
 * @satisfies {Record<string, (node: Node, names: ProcessNames, edits: Edits) => void>} */
const REPAIRS = {
  /** A package's value stays in Node, where its type would have it copied into compiled code. */
  keepInNode(node, names, edits) {
    let value = node;
    while (ts.isExpression(value.parent) && value.parent.getStart() === node.getStart()) value = value.parent;
    const destination = destinationOf(value, names);
    if (destination) makeAny(destination, edits);
  },

  /** `for await` over a package's stream becomes the calls that it stands for, with the same `await`s. */
  iterateInNode(node, _names, edits) {
    const loop = ts.findAncestor(node, ts.isForOfStatement);
    if (!loop?.awaitModifier || !ts.isVariableDeclarationList(loop.initializer)) return;
    let whole = /** @type {Node} */ (loop);
    let labels = "";
    for (; ts.isLabeledStatement(whole.parent); whole = whole.parent) labels += `${whole.parent.label.text}: `;
    const [source, iterator, isOpen, step] = ["source", "iterator", "isOpen", "step"].map((name) => `${name}$${loop.pos}`);
    const keyword = loop.initializer.flags & ts.NodeFlags.Const ? "const" : "let";
    const binding = loop.initializer.declarations[0].name.getText().replace(/\s+/g, " ");
    edits.replaceRange(whole.getStart(), loop.expression.getStart(), `{ const ${source}: any = `);
    edits.replaceRange(loop.expression.end, loop.statement.getStart(), `; ${[
      `const ${iterator}: any = ${source}[(globalThis as any).Symbol.asyncIterator].call(${source});`,
      `let ${isOpen} = false as boolean; try { ${labels}for (;;) { ${isOpen} = false;`,
      `const ${step}: any = await ${iterator}.next(); if (${step}.done) break;`,
      `${isOpen} = true; ${keyword} ${binding}: any = ${step}.value; `,
    ].join(" ")}`);
    edits.insert(loop.end, ` } } finally { if (${isOpen} && ${iterator}.return) await ${iterator}.return(); } }`);
  },

  /** A callback of such a value no longer gets the types of its parameters from it. */
  typeParameter(node, _names, edits) {
    if (ts.isParameter(node.parent)) makeAny(node.parent, edits);
  },

  /** scriptc has the methods of arrays, but a list that is `as const` has only `map`, and only by a name. */
  copyTuple(node, _names, edits) {
    const method = ts.findAncestor(node, (around) => ts.isCallExpression(around.parent) && around.parent.expression === around);
    if (!method || !ts.isPropertyAccessExpression(method)) return;
    const list = bare(method.expression);
    if (ts.isArrayLiteralExpression(list) && list.elements.every(ts.isLiteralExpression) && ts.isAsExpression(list.parent)) {
      edits.replace(list.parent.type, `(${list.elements.map((item) => item.getText()).join(" | ")})[]`);
    } else {
      edits.insert(method.expression.end, ".map((item) => item)");
    }
  },
};

/** @param {import("typescript").SourceFile} file @param {Repair} repair @param {ProcessNames} names @param {Edits} edits */
export function makeRepair(file, { kind, line, column }, names, edits) {
  const place = file.getLineStarts()[line - 1] + column - 1;
  /** @type {(node: Node) => Node} */
  const innermost = (node) =>
    ts.forEachChild(node, (child) => (child.getStart() <= place && place < child.end ? innermost(child) : undefined)) ?? node;
  REPAIRS[kind](innermost(file), names, edits);
}
