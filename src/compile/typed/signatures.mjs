// Matches a use of the library against signatures such as these:
//
//   Math.PI                                   a read
//   process.exitCode = number                 a write
//   new Map()                                 a construction
//   String.trim|trimEnd()                     two calls
//   fs.rmSync(string, { force: boolean }?)    an optional object literal, with no other keys
//
// A pattern is a kind from `kinds.mjs`, a "literal", `primitive`, `_` for anything, `fn2` for a function of at most
// two parameters, `string[]`, an array literal `[pattern, …]`, or several of these with `|` between them.
// `...pattern` takes all further arguments.
/** @import { Use } from "./names.mjs" */
/** @import { Node } from "./program.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { armsOf, heldBy, kindOf, kindsOf, PRIMITIVES } from "./kinds.mjs";
import { literalsOf } from "./literals.mjs";
import { pathOf } from "./names.mjs";
import { bare, checker, typeOf } from "./program.mjs";

/** @typedef {{ word?: string, isList?: boolean, keys?: Map<string, Pattern>, items?: Parameter[] }} Choice */
/** @typedef {Choice[]} Pattern */
/** @typedef {{ pattern: Pattern, isOptional: boolean, isRest: boolean }} Parameter */

class Parser {
  /** @param {string} text */
  constructor(text) {
    this.tokens = [...text.match(/"[^"]*"|\.\.\.|\[\]|[\w.*]+|\S/g) ?? []];
  }

  /** @param {string} token */
  #takes(token) {
    return this.tokens[0] === token && Boolean(this.tokens.shift());
  }

  /** @returns {Choice} */
  #choice() {
    if (this.#takes("[")) return { items: this.parameters("]") };
    if (!this.#takes("{")) return { word: this.tokens.shift(), isList: this.#takes("[]") };
    const keys = new Map();
    while (!this.#takes("}")) {
      keys.set(this.tokens.splice(0, 2)[0], this.#pattern());
      this.#takes(",");
    }
    return { keys };
  }

  /** @returns {Pattern} */
  #pattern() {
    return [this.#choice(), ...(this.#takes("|") ? this.#pattern() : [])];
  }

  /** @param {string} end @returns {Parameter[]} */
  parameters(end) {
    const parameters = [];
    while (this.tokens.length > 0 && !this.#takes(end)) {
      parameters.push({ isRest: this.#takes("..."), pattern: this.#pattern(), isOptional: this.#takes("?") });
      this.#takes(",");
    }
    return parameters;
  }
}

/** @type {(type: any, word: string | undefined) => boolean} */
function hasKind(type, word) {
  const [, most] = /^fn(\d)$/.exec(word ?? "") ?? [];
  if (!most) return word === "_" || kindOf(type) === word || (word === "primitive" && PRIMITIVES.includes(kindOf(type)));
  return kindOf(type) === "function" && checker.getCallSignatures(type).every((/** @type {any} */ each) => each.getParameters().length <= Number(most));
}

/** @type {(type: any, pattern: Pattern) => boolean} */
const typeFits = (type, pattern) => armsOf(type).every((arm) => pattern.some(({ word, isList }) => (
  isList ? ["Array", "tuple"].includes(kindOf(arm)) && heldBy(arm).flatMap(armsOf).every((held) => hasKind(held, word)) : hasKind(arm, word)
)));

/** @type {(property: Node, keys: Map<string, Pattern>) => boolean} */
function propertyFits(property, keys) {
  if (ts.isSpreadAssignment(property)) return keys.has("...") && fits(property.expression, keys.get("...") ?? []);
  const value = ts.isShorthandPropertyAssignment(property) ? property.name : property.initializer;
  const pattern = keys.get(property.name.text) ?? keys.get("*");
  return Boolean(value && pattern && !ts.isComputedPropertyName(property.name) && fits(value, pattern));
}

/** @type {(node: Node, pattern: Pattern) => boolean} */
function fits(node, pattern) {
  const value = bare(node);
  const fitsChoice = (/** @type {Choice} */ { keys, items, word }) => {
    if (keys) return ts.isObjectLiteralExpression(value) && value.properties.every((/** @type {Node} */ each) => propertyFits(each, keys));
    return items ? ts.isArrayLiteralExpression(value) && allFit([...value.elements], items) : word?.includes(".") && pathOf(value) === word;
  };
  const isListed = (/** @type {unknown} */ literal) => pattern.some(({ word }) => word === JSON.stringify(literal));
  return typeFits(typeOf(node), pattern) || pattern.some(fitsChoice) || Boolean(literalsOf(node)?.every(isListed));
}

/** @type {(args: Node[], parameters: Parameter[]) => boolean} */
function allFit(args, parameters) {
  const fitsAt = (/** @type {Node} */ argument, /** @type {number} */ index) => {
    const parameter = parameters[index] ?? (parameters.at(-1)?.isRest ? parameters.at(-1) : undefined);
    if (!parameter || !ts.isSpreadElement(argument)) return parameter && fits(argument, parameter.pattern);
    const list = typeOf(argument.expression);
    return parameter.isRest && kindsOf(list).join() === "Array" && heldBy(list).every((held) => typeFits(held, parameter.pattern));
  };
  return args.every(fitsAt) && parameters.slice(args.length).every(({ isOptional, isRest }) => isOptional || isRest);
}

/** Signatures, each with something that goes with it.
 * @template Payload */
export class Signatures {
  /** @type {Map<string, { text: string, parameters: Parameter[], payload: Payload }[]>} */
  #byUse = new Map();

  /** @param {[string, Payload][]} rows */
  constructor(rows) {
    for (const [signature, payload] of rows) {
      const [, isNew = "", holder = "", members, rest] = /^(new )?([^ (]*\.)?([\w|*]+)(.*)$/.exec(signature) ?? [];
      const form = isNew ? "new" : rest.startsWith("(") ? "call" : rest ? "write" : "read";
      const parameters = new Parser(rest.replace(/^\(|^ =/, "")).parameters(")");
      for (const member of members.split("|")) {
        const key = `${form} ${holder}${member}`;
        this.#byUse.set(key, [...this.#byUse.get(key) ?? [], { text: isNew + holder + member + rest, parameters, payload }]);
      }
    }
  }

  /** Each signature, with one member's name. */
  get texts() {
    return [...this.#byUse.values()].flat().map(({ text }) => text);
  }

  /** Those of that name and form. `*` stands for any member. @param {Use} use */
  named({ form, name }) {
    return this.#byUse.get(`${form} ${name}`) ?? this.#byUse.get(`${form} ${name.replace(/\.[^.]*$/, ".*")}`) ?? [];
  }

  /** Those that fit its arguments too. @param {Use} use */
  matching(use) {
    return this.named(use).filter(({ parameters }) => allFit(use.args, parameters));
  }
}
