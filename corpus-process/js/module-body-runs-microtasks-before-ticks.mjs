// A module's body is a microtask; named imports of process are the same functions.
import { exit, kill, nextTick, pid } from 'node:process';
setInterval(() => {}, 1000);
process.on('SIGHUP', () => {
  queueMicrotask(() => { console.log('microtask from signal'); exit(3); });
  nextTick(() => console.log('tick from signal'));
});
nextTick(() => console.log('tick'));
queueMicrotask(() => console.log('microtask'));
kill(pid, 'SIGHUP');
