// A compiled record lists its keys in the order of its type, and JavaScript in the order in which they were set.
/** @import { Expression, Place, Type } from "../scriptc/compiler.mjs" */
/** @import { Types } from "../scriptc/intermediate.mjs" */
/** @import { Node } from "../typed/program.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { DATA } from "./list/conversions.mjs";

export class KeyOrder {
  /** The types of record of which some value may have its keys in another order. @type {Set<string>} */
  #disordered = new Set();
  #types;

  /** @param {Expression[]} parts @param {Types} types @param {(place: Place) => Node | undefined} nodeAt */
  constructor(parts, types, nodeAt) {
    this.#types = types;
    for (const part of parts) {
      const id = part.shapeId ?? part.type?.shapeId;
      const shape = types.records.get(id);
      if (!shape || shape.tuple) continue;
      const isMade = part.kind === "recordLit" || part.kind === "recordClone";
      const isAdded = (part.kind === "recordSet" && this.#optionalKeys(shape).includes(part.field)) || (part.kind === "recordKeySet" && !shape.indexValue);
      if (isAdded || (isMade && !this.#isInOrder(shape, part, nodeAt(part.loc)))) this.#disordered.add(id);
    }
  }

  /** @param {any} shape @returns {string[]} */
  #optionalKeys({ fields }) {
    const isOptional = (/** @type {{ type: Type }} */ { type }) => this.#types.armsOf(type).some(({ kind }) => kind === "undefinedT");
    return fields.filter(isOptional).map((/** @type {{ name: string }} */ { name }) => name);
  }

  /** @type {(shape: any, made: Expression, literal: Node | undefined) => boolean} */
  #isInOrder(shape, made, literal) {
    if (!literal || !ts.isObjectLiteralExpression(literal)) return false;
    /** @type {string[]} */
    const order = shape.declaredOrder ?? shape.fields.map((/** @type {{ name: string }} */ { name }) => name);
    const [first, ...rest] = literal.properties;
    if (first && ts.isSpreadAssignment(first)) {
      const replaces = (/** @type {Node} */ { name }) => name && !this.#optionalKeys(shape).includes(name.text);
      // Only a record of the very same type has the same order.
      const isCopy = (/** @type {{ name: string, value: Expression }} */ { name, value }) => (
        value.shapeId === shape.id || rest.some((/** @type {Node} */ each) => each.name.text === name)
      );
      return rest.every(replaces) && (made.kind === "recordClone" || (rest.length < order.length && made.fields.every(isCopy)));
    }
    const keys = [...literal.properties].map(({ name }) => name?.text);
    // A dictionary keeps its keys as they came.
    return shape.indexValue ? order.length === 0 && keys.every(Boolean) : keys.join() === order.filter((key) => keys.includes(key)).join();
  }

  /** Why a part that lists keys may list others than Node. @param {Expression} part */
  inexactness(part) {
    const listsKeys = part.kind === "call" && /^%obj\.(keys|values|entries)\./.test(part.callee);
    if (!listsKeys && part.kind !== "jsonStringify") return undefined;
    const { type } = listsKeys ? part.args[0] : part.value;
    const seen = listsKeys ? [type] : [type, ...this.#types.within(type)];
    if (!seen.every(({ kind }) => DATA.includes(kind))) return "JSON of this value is not exact when compiled";
    const holdsItself = (/** @type {Type} */ held) => held.shapeId && this.#types.within(held).some(({ shapeId }) => shapeId === held.shapeId);
    if (!listsKeys && seen.some(holdsItself)) return "JSON of a type that holds itself is not exact when compiled: very deep data ends the program";
    if (listsKeys && this.#optionalKeys(this.#types.records.get(type.shapeId) ?? { fields: [] }).length > 0) {
      return "listing keys that may be undefined is not exact when compiled";
    }
    return seen.some(({ shapeId }) => this.#disordered.has(shapeId)) ? "the order of these keys is not exact when compiled: it is their type's" : undefined;
  }
}
