'use strict';
// Each operation in JavaScript, for Node, Bun and procstate. Usage: OPERATION COUNT [CHAINS]

/** @typedef {(count: number, done: () => void, chains: number) => void} Operation */

/**
 * @param {(step: () => void) => unknown} schedule
 * @returns {Operation}
 */
function chained(schedule) {
  return (count, done, chains) => {
    const step = () => (count-- > 0 ? schedule(step) : done());
    while (chains-- > 0) step();
  };
}

/** @type {Record<string, Operation>} */
const operations = {
  signal(count, done) {
    setInterval(() => {}, 1e6);
    process.on('SIGUSR2', () => (--count > 0 ? process.kill(process.pid, 'SIGUSR2') : done()));
    process.kill(process.pid, 'SIGUSR2');
  },
  toggle(count, done) {
    const listener = () => {};
    while (count-- > 0) process.on('SIGUSR2', listener).off('SIGUSR2', listener);
    done();
  },
  spawn: chained((step) => require('node:child_process').spawn('/bin/true', { stdio: 'inherit' }).on('exit', step)),
  tick: chained(process.nextTick),
  immediate: chained(setImmediate),
  await(count, done, chains) {
    const chain = async () => {
      while (count-- > 0) await null;
      done();
    };
    while (chains-- > 0) chain();
  },
};

/** @type {(name: string, count: number, chains?: number) => void} */
function time(name, count, chains = 1) {
  const began = performance.now();
  operations[name](count, () => {
    console.log(String(((performance.now() - began) * 1e6) / count));
    process.exit();
  }, chains);
}

module.exports = {
  time,
  identity: (/** @type {unknown} */ value) => value,
  startAwaits: (/** @type {number} */ count) => operations.await(count, () => {}, 1),
};

if (require.main === module) time(process.argv[2], Number(process.argv[3]), Number(process.argv[4] ?? 1));
