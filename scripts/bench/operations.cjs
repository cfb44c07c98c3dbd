'use strict';
// Each operation in JavaScript, for Node, Bun, Deno and `procstate run`. Usage: OPERATION COUNT

const process = require('node:process');
const { setImmediate, setInterval, clearInterval } = require('node:timers');

/** @typedef {(count: number, done: () => void) => void} Operation */

/**
 * @param {(step: () => void) => unknown} schedule
 * @returns {Operation}
 */
function chain(schedule) {
  return (count, done) => {
    const step = () => (count-- > 0 ? schedule(step) : done());
    step();
  };
}

/** @type {Record<string, Operation>} */
const operations = {
  signal(count, done) {
    const hold = setInterval(() => {}, 1e6);
    process.on('SIGUSR2', () => {
      if (--count > 0) return void process.kill(process.pid, 'SIGUSR2');
      clearInterval(hold);
      done();
    });
    process.kill(process.pid, 'SIGUSR2');
  },
  toggle(count, done) {
    const listener = () => {};
    while (count-- > 0) process.on('SIGUSR2', listener).off('SIGUSR2', listener);
    done();
  },
  listeners(count, done) {
    process.setMaxListeners(0);
    while (count-- > 0) process.once('SIGUSR2', () => {});
    process.emit('SIGUSR2');
    done();
  },
  spawn: chain((step) => require('node:child_process').spawn('/bin/true', { stdio: 'inherit' }).on('exit', step)),
  tick: chain(process.nextTick),
  immediate: chain(setImmediate),
  async await(count, done) {
    while (count-- > 0) await null;
    done();
  },
};

/** @type {(name: string, count: number) => void} */
function time(name, count) {
  const began = performance.now();
  operations[name](count, () => {
    console.log(String(((performance.now() - began) * 1e6) / count));
    process.exit();
  });
}

/** @type {() => void} */
let nativeStep;

module.exports = {
  time,
  load() {},
  /** @param {() => void} step */
  setNativeStep(step) {
    nativeStep = step;
  },
  queueTick() {
    process.nextTick(nativeStep);
  },
};

if (process.argv[1]?.endsWith('operations.cjs')) time(process.argv[2], Number(process.argv[3]));
