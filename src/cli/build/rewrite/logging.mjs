// Has Node print what scriptc cannot: a value that comes from a package.
/** @import { Node } from "typescript" */
/** @import { Edits } from "./edits.mjs" */
/** @import { ProcessNames } from "./process_names.mjs" */
import { ts } from "./typescript.mjs";

/** Hands `node` to Node's own console, if it is a call of `console` over one of `places`. Says whether it was.
 * @param {Node} node @param {string[]} places Each is FILE:LINE. @param {ProcessNames} names @param {Edits} edits */
export function logThroughNode(node, places, names, edits) {
  if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return false;
  if (!names.isGlobal(node.expression.expression, "console")) return false;
  const file = node.getSourceFile();
  const [first, last] = [node.getStart(), node.end].map((place) => file.getLineAndCharacterOfPosition(place).line + 1);
  for (let line = first; line <= last; line++) {
    if (!places.includes(`${file.fileName}:${line}`)) continue;
    edits.replace(node.expression.expression, "void (globalThis as any).console");
    return true;
  }
  return false;
}
