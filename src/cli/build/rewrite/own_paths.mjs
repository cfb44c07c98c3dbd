// scriptc compiles `import.meta`'s paths to what they are at the build. This has them follow a bundle.
/** @import { Node } from "typescript" */
/** @import { Edits, Helper } from "./edits.mjs" */
import { dirname, join, relative } from "node:path";
import { ts } from "./typescript.mjs";

/** The member of `import.meta` that `node` reads, if any. @param {Node | undefined} node */
const metaMember = (node) =>
  node && ts.isPropertyAccessExpression(node) && node.expression.getText() === "import.meta" ? node.name.text : undefined;

/** Edits `node` if it is such a path. Says whether it was.
 * @param {Node} node @param {string} entry The main module. @param {Edits} edits @param {Helper} paths */
export function followBundle(node, entry, edits, paths) {
  const member = metaMember(node);
  const file = member && node.getSourceFile();
  // scriptc must see the paths that `fork` and `createRequire` are given, to compile what they load.
  if (!file || /\bfork\(/.test(file.text)) return false;
  const { parent } = node;
  if (ts.isCallExpression(parent) && parent.expression.getText().endsWith("createRequire")) return false;

  const own = relative(dirname(entry), file.fileName);
  const replace = (/** @type {Node} */ whole, /** @type {string} */ method, /** @type {string} */ path, end = "") => {
    edits.replace(whole, `${paths.name}.${method}(${JSON.stringify(dirname(entry))}, ${JSON.stringify(path)})${end}`);
    return true;
  };
  if (member === "filename") return replace(node, "path", own);
  if (member === "dirname") return replace(node, "path", dirname(own));
  if (member !== "url") return false;
  if (!ts.isNewExpression(parent) || parent.arguments?.[1] !== node) return replace(node, "url", own, ".href");
  // scriptc has no `new URL` with a base that is not known at the build.
  const [address] = parent.arguments;
  const isPlainPath = ts.isStringLiteralLike(address) && /^[^/][^:?#%\\]*$/.test(address.text);
  return isPlainPath && replace(parent, "url", join(dirname(own), address.text.replace(/(^|\/)\.\.?$/, "$&/")));
}
