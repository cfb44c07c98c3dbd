'use strict';
// Takes the place of the host's `internals.cjs` in stock Node, which lends its internal modules to no script.
// A debugger sees them among the variables that one of Node's functions closes over.

const { hiddenProperty, idOf, withSession } = require('./observe_session.cjs');

/** The old way to a binding warns under --pending-deprecation. */
function inspectorBinding() {
  const before = Object.getOwnPropertyDescriptor(process, 'noDeprecation');
  Object.defineProperty(process, 'noDeprecation', { value: true, configurable: true });
  try {
    return /** @type {any} */ (process).binding('inspector');
  } finally {
    if (before) Object.defineProperty(process, 'noDeprecation', before);
    else Reflect.deleteProperty(process, 'noDeprecation');
  }
}

/** @type {{ scopes?: any }} */
const found = {};
withSession(inspectorBinding(), (post) => {
  const { objectId } = hiddenProperty(post, /** @type {any} */ (process)._linkedBinding, '[[Scopes]]');
  const functionDeclaration = 'function (found) { found.scopes = this; }';
  post('Runtime.callFunctionOn', { objectId, functionDeclaration, arguments: [{ objectId: idOf(post, found) }] });
});
const { BuiltinModule, internalBinding, loaderExports } = Array.from(found.scopes, (/** @type {any} */ scope) => scope.object).find((scope) => scope.BuiltinModule);

/** @param {string} id */
function requireInternal(id) {
  return id === 'internal/bootstrap/realm' ? loaderExports : BuiltinModule.map.get(id).compileForInternalLoader();
}

module.exports = { internalBinding, requireInternal };
