'use strict';
// Brings the observer into worker threads. One that is given `env` or `execArgv` reads NODE_OPTIONS anew,
// and the observer has taken itself out of that.

const { whenLoaded } = require('./observe_intercept.cjs');

const { construct } = Reflect;

/**
 * @param {string} option The words that load the observer.
 * @param {boolean} isInherited Whether a worker that is given neither has them from this thread.
 */
function observeWorkers(option, isInherited) {
  /** @param {unknown} own */
  const before = (own) => (own === undefined ? option : `${option} ${own}`);
  whenLoaded('worker_threads', (threads) => {
    threads.Worker = new Proxy(threads.Worker, {
      construct(Worker, [file, options = {}], newTarget) {
        const env = options?.env ?? (isInherited && !options?.execArgv ? undefined : process.env);
        if (typeof env === 'object') {
          const observed = Object.create(options, { env: { value: { ...env, NODE_OPTIONS: before(env.NODE_OPTIONS) } } });
          try {
            return construct(Worker, [file, observed], newTarget);
          } catch (error) {
            // Node is stricter with the program's own NODE_OPTIONS when it is handed them in this way.
            if (/** @type {any} */ (error)?.code !== 'ERR_WORKER_INVALID_EXEC_ARGV') throw error;
          }
        }
        return construct(Worker, [file, options], newTarget);
      },
    });
  });
}

module.exports = { observeWorkers };
