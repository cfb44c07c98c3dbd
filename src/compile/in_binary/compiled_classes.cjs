'use strict';
// Makes the classes and functions whose code is compiled, for `moved_classes.mjs` and `receivers.mjs` in
// `src/scriptc/compiler`.

const { defineProperty, getPrototypeOf, setPrototypeOf } = Object;

/** @typedef {(self: any, ...args: any[]) => unknown} Code A compiled closure. */
/** @typedef {[kind: string, place: 'instance' | 'static', key: string, code: Code | undefined]} Member */

const ASYNC_FUNCTION = getPrototypeOf(async () => {});

/** Packages tell by its prototype whether to await a function, or to give it a callback. @param {Function} method */
const markAsync = (method) => setPrototypeOf(method, ASYNC_FUNCTION);

/** @type {(code: Code, name: string) => Function} */
function passingThis(code, name) {
  const { [name]: method } = {
    [name](/** @type {unknown[]} */ ...args) {
      return code(this, ...args);
    },
  };
  return setPrototypeOf(defineProperty(method, 'length', { value: code.length - 1 }), getPrototypeOf(code));
}

/** @type {(object: object, key: PropertyKey, value: unknown, kind: string, enumerable?: boolean) => object} `kind` is `value`, `get` or `set`. */
function defineMember(object, key, value, kind, enumerable = true) {
  return defineProperty(object, key, { [kind]: value, enumerable, configurable: true, ...kind === 'value' && { writable: true } });
}

/** @type {(target: object, fields: Member[]) => object} */
function initialize(target, fields) {
  // A private field is a property that nothing lists.
  for (const [, , key, code] of fields) defineMember(target, key, code?.(target), 'value', !String(key).startsWith('#'));
  return target;
}

/** @type {WeakMap<object, Member[]>} */
const staticFields = new WeakMap();

/**
 * @param {string} name
 * @param {Member[]} members
 * @param {any[]} bases One, or none.
 */
function defineClass(name, members, ...bases) {
  const construct = members.find(([kind]) => kind === 'constructor')?.[3];
  const [fields, statics] = ['instance', 'static'].map((wanted) => members.filter(([kind, place]) => kind === 'field' && place === wanted));
  // As a property's value, a class gets its key for a name, also in stack traces.
  const { [name]: made } = bases.length === 0 ? {
    [name]: class {
      constructor(/** @type {unknown[]} */ ...args) {
        initialize(this, fields);
        construct?.(this, ...args);
      }
    },
  } : {
    [name]: class extends bases[0] {
      // @ts-expect-error -- the compiled constructor calls `super`
      constructor(/** @type {unknown[]} */ ...args) { // eslint-disable-line constructor-super
        // @ts-expect-error -- JavaScript allows `super` in an arrow function, and TypeScript does not
        const callSuper = (/** @type {unknown[]} */ ...given) => initialize(super(...given), fields);
        if (construct) construct(callSuper, ...args);
        else callSuper(...args);
      }
    },
  };
  defineProperty(made, 'length', { value: construct ? construct.length - 1 : 0 });
  for (const [kind, place, key, code] of members) {
    const isMethod = code && kind !== 'constructor' && kind !== 'field';
    if (isMethod) defineMember(place === 'static' ? made : made.prototype, key, passingThis(code, key), kind, false);
  }
  staticFields.set(made, statics);
  return made;
}

/** @param {object} made */
function initializeStatics(made) {
  initialize(made, staticFields.get(made) ?? []);
}

/** @type {(home: object, key: string, self: unknown) => unknown} `super[key]`, in a method of `home`. */
function inherited(home, key, self) {
  const value = Reflect.get(getPrototypeOf(home), key, self);
  return typeof value === 'function' ? value.bind(self) : value;
}

module.exports = { defineClass, defineMember, inherited, initializeStatics, markAsync, passingThis };
