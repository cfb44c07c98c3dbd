// Overdue timers run one delay's list at a time: deadlines 100, 150 and 200 fire as 100, 200, 150.
const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
setTimeout(() => console.log('100'), 100);
setTimeout(() => console.log('150'), 150);
block(100);
setTimeout(() => console.log('200'), 100);
block(150);
