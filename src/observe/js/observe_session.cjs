'use strict';
// An inspector session with this same thread, which answers at once and opens no port.

const { parse, stringify } = JSON;

/** @typedef {(method: string, params?: object) => any} Post */

/**
 * @template T
 * @param {any} inspector Node's binding. Its public module takes ten times as long to load as a session does to run.
 * @param {(post: Post) => T} use
 * @param {(method: string, params: any, post: Post) => void} [onEvent]
 */
function withSession(inspector, use, onEvent) {
  /** @type {unknown} */
  let reply;
  const connection = new inspector.Connection((/** @type {string} */ text) => {
    const { method, params, result } = parse(text);
    if (method === undefined) reply = result;
    else onEvent?.(method, params, post);
  });
  /** @type {Post} */
  function post(method, params) {
    connection.dispatch(stringify({ __proto__: null, id: 1, method, params }));
    return reply;
  }
  try {
    return use(post);
  } finally {
    connection.disconnect();
  }
}

/**
 * The session's id for a value of ours.
 * @type {(post: Post, value: unknown) => string}
 */
function idOf(post, value) {
  const key = Symbol.for('procstate.value');
  Reflect.set(Symbol, key, value);
  const { objectId } = post('Runtime.evaluate', { expression: 'Symbol[Symbol.for("procstate.value")]' }).result;
  Reflect.deleteProperty(Symbol, key);
  return objectId;
}

/**
 * What only a debugger sees of a function, such as `[[Scopes]]`.
 * @type {(post: Post, of: Function, name: string) => any}
 */
function hiddenProperty(post, of, name) {
  const { internalProperties } = post('Runtime.getProperties', { objectId: idOf(post, of), ownProperties: true });
  return internalProperties.find((/** @type {{ name: string }} */ property) => property.name === name)?.value;
}

module.exports = { hiddenProperty, idOf, withSession };
