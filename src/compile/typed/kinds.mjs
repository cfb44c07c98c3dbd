// Sorts TypeScript's types into the kinds that matter to compiled code.
/** @import { Node, TsType } from "./program.mjs" */
import { basename } from "node:path";
import { ts } from "../scriptc/compiler.mjs";
import { checker, compiledFiles, isLibrary, remembered, typeOf } from "./program.mjs";

export const PRIMITIVES = ["boolean", "null", "number", "string", "undefined"];
/** The kinds whose members the program declares itself. */
export const OWN_KINDS = ["class", "instance", "module", "record"];

const BY_FLAG = Object.entries({
  Any: "any", Unknown: "unknown", StringLike: "string", NumberLike: "number", BooleanLike: "boolean", BigIntLike: "bigint",
  ESSymbolLike: "symbol", Null: "null", VoidLike: "undefined", NonPrimitive: "object",
});
/** Types that are one thing when the program runs. */
const SAME = new Map([
  ["ChildProcessByStdio", "ChildProcess"], ["ChildProcessWithoutNullStreams", "ChildProcess"], ["ErrnoException", "Error"],
  ["ExecException", "Error"], ["RangeError", "Error"], ["ReadonlyArray", "Array"], ["ReadonlyMap", "Map"], ["ReadonlySet", "Set"],
  ["SyntaxError", "Error"], ["TypeError", "Error"],
]);

/** The members of a union, or else the type itself. @param {TsType} type @returns {TsType[]} */
export const armsOf = (type) => (type.isUnionType() ? ts.constituentTypes(type) : type.flags & ts.TypeFlags.Never ? [] : [type]);

/** The library's class that one of the program's extends, through any others. @param {Node} declaration @returns {string | undefined} */
function libraryBaseOf(declaration) {
  const clause = declaration.heritageClauses?.find((/** @type {Node} */ { token }) => token === ts.SyntaxKind.ExtendsKeyword);
  const base = clause && kindOf(typeOf(clause.types[0]));
  return base === "instance" ? undefined : base;
}

/** @param {TsType} type @returns {string} */
function objectKind(type) {
  if (checker.isTupleType(type)) return "tuple";
  const symbol = type.getSymbol();
  const [declaration] = symbol ? checker.declarationsOf(symbol) : [];
  const file = declaration?.getSourceFile();
  if (declaration && ts.isSourceFile(declaration)) return compiledFiles().includes(file) ? "module" : "foreign";
  if (declaration && ts.isClassLikeDeclaration(declaration) && !file.isDeclarationFile) {
    if (!compiledFiles().includes(file)) return "foreign";
    return checker.getConstructSignatures(type).length > 0 ? "class" : libraryBaseOf(declaration) ?? "instance";
  }
  if (file?.isDeclarationFile && !isLibrary(file)) return "foreign";
  if (checker.getCallSignatures(type).length > 0 && !(file && isLibrary(file) && symbol.name.endsWith("Constructor"))) return "function";
  if (file && isLibrary(file) && !symbol.name.startsWith("__")) {
    // Several modules have a class of these names.
    const isShared = ["Server", "Socket"].includes(symbol.name) && !file.fileName.endsWith("/net.d.ts");
    return isShared ? `${basename(file.fileName, ".d.ts")}.${symbol.name}` : SAME.get(symbol.name) ?? symbol.name;
  }
  return checker.getIndexInfosOfType(type).length > 0 ? "dictionary" : "record";
}

/** The kind of a type that is no union. A package's type is `foreign`. @type {(type: TsType) => string} */
export const kindOf = remembered((/** @type {TsType} */ type) => {
  const [, plain] = BY_FLAG.find(([flag]) => type.flags & ts.TypeFlags[flag]) ?? [];
  if (plain) return plain;
  if (type.isIntersectionType()) {
    const kinds = ts.constituentTypes(type).map(kindOf);
    return kinds.find((/** @type {string} */ kind) => kind !== "record") ?? "record";
  }
  if (type.isTypeParameter() && type.isThisType) return kindOf(checker.getDeclaredTypeOfSymbol(type.getSymbol()));
  return type.isObjectType() ? objectKind(type) : "generic";
});

/** @param {TsType} type */
export const kindsOf = (type) => [...new Set(armsOf(type).map(kindOf))];

/** Whether every value that `node` can have is of one of these kinds. @type {(node: Node, ...kinds: string[]) => boolean} */
export const isOfKind = (node, ...kinds) => kindsOf(typeOf(node)).every((kind) => kinds.includes(kind));

/** The types of what an array, a tuple, a `Set` or a promise holds, or a `Map`'s keys and values. @param {TsType} type @returns {TsType[]} */
export const heldBy = (type) => armsOf(type).flatMap((arm) => (arm.isObjectType() ? checker.getTypeArguments(arm) : [])).filter((held) => !held.isThisType);

/** The kinds of what a function can return. @param {Node} node */
export const resultKindsOf = (node) => armsOf(typeOf(node)).flatMap((arm) => checker.getCallSignatures(arm))
  .flatMap((signature) => kindsOf(checker.getReturnTypeOfSignature(signature)));

/** Whether a function may return a promise. @param {Node} node */
export const givesPromise = (node) => resultKindsOf(node).includes("Promise");
