// Checks the program's typed source against the list of what is exact.
/** @import { Complaint } from "../scriptc/findings.mjs" */
/** @import { Use } from "../typed/names.mjs" */
/** @import { Node } from "../typed/program.mjs" */
/** @import { Breach } from "./rules.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { isLibraryCallback } from "../supplied/forms.mjs";
import { callTaking, isImportCall, isNodes } from "../typed/border.mjs";
import { kindsOf, PRIMITIVES } from "../typed/kinds.mjs";
import { callAt, isHolder, pathBoundBy, useAt } from "../typed/names.mjs";
import { access, allCode, isTakenForError, operatorOf, typeOf, whole } from "../typed/program.mjs";
import { OPERATORS, SYNTAX, USES } from "./list/rows.mjs";

const KINDS = new Map(Object.keys(SYNTAX).map((name) => [ts.SyntaxKind[name], name]));
/** These say nothing by themselves: an operator is checked with its operands. */
const MARKS = new Set(["Abstract", "Async", "Await", "Export", "InstanceOf", "Override", "Private", "Protected", "Public", "Readonly", "Static"]
  .map((word) => ts.SyntaxKind[`${word}Keyword`]).concat(ts.SyntaxKind.EndOfFile));

/** @type {(operator: string, operands: string[]) => string} */
const operatorEntry = (operator, operands) => (operands.length === 1 ? `${operator} ${operands[0]}` : operands.join(` ${operator} `));

/** Every entry of the list, as `checkSource` names those that it meets. */
export const ENTRIES = [
  ...Object.keys(SYNTAX),
  ...OPERATORS.flatMap(([operators, ...operands]) => operators.split(" ").map((operator) => operatorEntry(operator, operands))),
  ...USES.texts,
];

/** @type {Set<string>} */
const met = new Set();

/** @param {Node} node @returns {Breach | undefined} */
function checkSyntax(node) {
  const isPunctuation = node.kind >= ts.SyntaxKind.FirstPunctuation && node.kind <= ts.SyntaxKind.LastPunctuation;
  if (isPunctuation || MARKS.has(node.kind)) return undefined;
  const name = KINDS.get(node.kind);
  if (!name) return { what: `\`${node.getText().split("\n")[0].slice(0, 40)}\`` };
  met.add(name);
  return SYNTAX[name].values().map((rule) => rule(node) || undefined).find(Boolean);
}

/** @param {Node} node @returns {Breach | undefined} */
function checkOperator(node) {
  const [operator, operands] = [operatorOf(node), node.operand ? [node.operand] : [node.left, node.right]];
  if (!operator) return undefined;
  // Node itself works out a test of its own values.
  const kinds = operands.map((operand) => (isNodes(operand) && /^[=!]==?$/.test(operator) ? ["record"] : kindsOf(typeOf(operand))));
  /** @type {(allowed: string, index: number) => boolean} */
  const fits = (allowed, index) => kinds[index].every((kind) => allowed.split("|").some((word) => (
    word === "_" || word === kind || (word === "primitive" && PRIMITIVES.includes(kind))
  )));
  const row = OPERATORS.find(([operators, ...allowed]) => operators.split(" ").includes(operator) && allowed.length === operands.length && allowed.every(fits));
  if (row) met.add(operatorEntry(operator, row.slice(1)));
  return row ? undefined : { what: `${operator} on ${kinds.map((each) => each.join(" or ")).join(" and ")}` };
}

/** Whether a part of the library is named only on the way to another, or where that one's row speaks for it. @param {Use} use */
function isCovered({ name, form, node }) {
  const outer = whole(node);
  const { parent } = outer;
  if (form !== "read") return false;
  const isExtended = ts.isExpressionWithTypeArguments(parent) || (operatorOf(parent) === "instanceof" && parent.right === outer);
  const isRenamed = ts.isVariableDeclaration(parent) && isHolder(name) && (pathBoundBy(parent) || parent.name.elements?.every(pathBoundBy));
  const isOwner = (access(parent) || ts.isElementAccessExpression(parent)) && parent.expression === outer && isHolder(name);
  const taker = callAt(callTaking(ts.isSpreadAssignment(parent) ? parent.parent : node) ?? node);
  const isNamedArgument = taker && USES.matching(taker).some(({ text }) => text.includes(name === "Boolean" ? "BooleanConstructor" : name.includes(".") ? name : "\0"));
  return isExtended || isRenamed || isOwner || isNamedArgument || isLibraryCallback(node);
}

/** scriptc takes a rejection's reason for `unknown`, and we read its members as an error's. @param {Use} use @returns {Use} */
function typed(use) {
  return use.receiver && isTakenForError(use.receiver) ? { ...use, name: use.name.replace(/^unknown\./, "Error.") } : use;
}

/** @param {Node} node @returns {Breach | undefined} */
function checkUse(node) {
  const found = useAt(node);
  if (!found || (found.receiver && isNodes(found.receiver)) || isCovered(found)) return undefined;
  const use = typed(found);
  if (use.name.startsWith("dictionary.")) return { what: node.getText(), why: "the key may be missing" };
  const what = use.receiver ? access(node)?.name ?? use.name : `${use.form === "new" ? "new " : ""}${use.name}`;
  const rows = USES.matching(use);
  if (rows.length === 0) return { what: USES.named(use).length > 0 ? `${what} with these arguments` : `${use.form === "write" ? "setting " : ""}${what}` };
  const reasons = rows.map(({ payload }) => payload.values().map((holds) => holds(use)).find(Boolean));
  if (reasons.every(Boolean)) return { what, why: reasons[0] };
  met.add(rows[reasons.indexOf(undefined)].text);
  return undefined;
}

/** Compiled code gets a promise of its own for Node's, which takes other jobs unless it is awaited at once.
 * @param {Node} node @returns {Breach | undefined} */
function checkBorder(node) {
  if (isImportCall(node) && !isNodes(node)) return { what: "import() of what is compiled or built in" };
  const isPromise = ts.isCallExpression(node) && isNodes(node) && kindsOf(typeOf(node)).includes("Promise");
  const { parent } = isPromise ? whole(node) : node;
  return isPromise && !ts.isAwaitExpression(parent) && !ts.isExpressionStatement(parent) ? { what: "a promise of Node's that is not awaited at once" } : undefined;
}

/** What is not exact, in the order of the source, and the entries of the list that the rest uses. */
export function checkSource() {
  met.clear();
  /** @type {Complaint[]} */
  const complaints = allCode().flatMap((node) => {
    const { what, why, node: place = node } = checkUse(node) ?? checkSyntax(node) ?? checkOperator(node) ?? checkBorder(node) ?? {};
    const loc = what && { file: place.getSourceFile().fileName, start: place.getStart(), end: place.end };
    return loc ? [{ loc, message: `${what.replace(/\s+/g, " ")} is not exact when compiled${why ? `: ${why}` : ""}` }] : [];
  });
  return { complaints, entries: [...met] };
}
