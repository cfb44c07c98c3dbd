// events.on() yields each delivery; aborting events.once() gives the signal back to its default.
import { on, once } from 'node:events';
setInterval(() => {}, 1000);
const deliveries = on(process, 'SIGHUP');
for (let i = 0; i < 3; i++) process.kill(process.pid, 'SIGHUP');
let seen = 0;
for await (const [name] of deliveries) {
  console.log(name, ++seen);
  if (seen === 3) break;
}
const controller = new AbortController();
const waiting = once(process, 'SIGHUP', { signal: controller.signal }).catch((e) => e.name);
controller.abort();
console.log(await waiting, process.listenerCount('SIGHUP'));
process.kill(process.pid, 'SIGHUP');
