// Builds and reads scriptc's intermediate form.
/** @import { Expression, IrModule, Place, Type } from "./compiler.mjs" */
import { ir } from "./compiler.mjs";

/** @type {(kind: string, value: Expression, type: Type) => Expression} */
export const converted = (kind, value, type) => ({ kind, value, type, loc: value.loc });

/** @type {(op: string, args: Expression[], loc: Place, name?: string) => Expression} An operation on Node's values. */
export const operation = (op, args, loc, name) => ({ kind: "jsOp", op, name, args, type: ir.JSVAL, loc });

/** @type {(value: string, loc: Place) => Expression} */
export const stringLiteral = (value, loc) => ({ kind: "strLit", value, type: ir.STRING, loc });

/** @type {(name: string, args: Expression[], loc: Place) => Expression} Calls a function of `in_binary/compiled_code.cjs`. */
export const helperCall = (name, args, loc) => operation("callMethod", [operation("globalGet", [], loc, "%helpers"), ...args], loc, name);

/** Every statement and expression under `root`, outermost first. @param {any} root @returns {any[]} */
export function partsOf(root) {
  const [parts, waiting] = [/** @type {any[]} */ ([]), [root]];
  while (waiting.length > 0) {
    const part = waiting.pop();
    if (part.kind) parts.push(part);
    const inner = Object.entries(part).filter(([key, value]) => value && typeof value === "object" && key !== "loc" && key !== "type");
    for (const [, value] of inner.reverse()) waiting.push(value);
  }
  return parts;
}

/** Looks inside the types of one program. */
export class Types {
  /** @param {IrModule} module */
  constructor({ records = [], unions = [], classes = [] }) {
    /** @type {(list: any[], key: string) => Map<string, any>} */
    const by = (list, key) => new Map(list.map((each) => [each[key], each]));
    this.records = by(records, "id");
    this.unions = by(unions, "id");
    this.classes = by(classes, "name");
  }

  /** The members of a union, or else the type itself. @param {Type} type @returns {Type[]} */
  armsOf(type) {
    return this.unions.get(type.unionId)?.arms ?? [type];
  }

  /** @param {string} name @returns {string[]} A class and its base classes. */
  lineOf(name) {
    const base = this.classes.get(name)?.base;
    return [name, ...(base ? this.lineOf(base) : [])];
  }

  /** The types of what a value of this type holds itself. @param {Type} type @returns {Type[]} */
  #heldBy(type) {
    const shape = this.records.get(type.shapeId);
    const kin = [...this.classes.values()].filter(({ name }) => type.kind === "object" && this.lineOf(name).includes(type.className));
    const fields = [shape, ...kin].flatMap((each) => each?.fields ?? []).map((field) => field.type);
    return [type.elem?.kind && type.elem, type.key, type.value, type.inner, shape?.indexValue, ...fields, ...this.unions.get(type.unionId)?.arms ?? []].filter(Boolean);
  }

  /** The types of all that a value of this type can hold, at any depth. @param {Type} type @returns {Type[]} */
  within(type) {
    /** @type {Map<string, Type>} */
    const found = new Map(this.#heldBy(type).map((held) => [ir.typeKey(held), held]));
    for (const held of found.values()) for (const inner of this.#heldBy(held)) found.set(ir.typeKey(inner), inner);
    return [...found.values()];
  }
}
