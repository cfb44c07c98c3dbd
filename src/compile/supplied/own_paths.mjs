// scriptc compiles `import.meta`'s paths to what they are at the build. This has them follow a bundle.
/** @import { Node } from "../typed/program.mjs" */
/** @import { Edits, Helper } from "./edits.mjs" */
import { dirname, join, relative } from "node:path";
import { ts } from "../scriptc/compiler.mjs";

/** The member of `import.meta` that `node` reads, or "*" if it takes the whole object. @param {Node} node */
function metaMember(node) {
  if (ts.isPropertyAccessExpression(node)) return node.expression.getText() === "import.meta" ? node.name.text : undefined;
  return ts.isMetaProperty(node) && node.getText() === "import.meta" && !ts.isPropertyAccessExpression(node.parent) ? "*" : undefined;
}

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
  /** @type {(method: string, path: string) => string} */
  const call = (method, path) => `${paths.name}.${method}(${JSON.stringify(path)})`;
  const replace = (/** @type {Node} */ whole, /** @type {string} */ text) => {
    edits.replace(whole, text);
    return true;
  };
  const [filename, folder, url] = [call("path", own), call("path", dirname(own)), `${call("url", own)}.href`];
  const cast = /\.m?ts$/.test(file.fileName) ? " as any" : "";
  if (member === "*") return replace(node, `({ dirname: ${folder}, filename: ${filename}, url: ${url} }${cast})`);
  if (member === "filename") return replace(node, filename);
  if (member === "dirname") return replace(node, folder);
  if (member !== "url") return false;
  if (!ts.isNewExpression(parent) || parent.arguments?.[1] !== node) return replace(node, url);
  // scriptc has no `new URL` with a base that is not known at the build.
  const [address] = parent.arguments;
  const isPlainPath = ts.isStringLiteralLike(address) && /^[^/][^:?#%\\]*$/.test(address.text);
  return isPlainPath && replace(parent, call("url", join(dirname(own), address.text.replace(/(^|\/)\.\.?$/, "$&/"))));
}
