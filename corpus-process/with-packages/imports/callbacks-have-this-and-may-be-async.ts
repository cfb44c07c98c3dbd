// A package can call a function as a method, tell that it is async, and keep a timer.
import { call, js, same } from "kit";

console.log(js("(method) => method.call({ count: 4 }, 1)")(function (this: { count: number }, more: number) { return this.count + more; }));
const object = same({ count: 2, double() { return this.count * 2; }, get next() { return this.count + 1; } });
console.log(object.double(), object.next, call((...parts: number[]) => parts.length, 1, 2, 3));

const kindOf = js("(callback) => callback.constructor.name");
async function declared(): Promise<void> {}
console.log(kindOf(async () => 1), kindOf(declared), kindOf(() => Promise.resolve(1)));

class Heartbeat {
  timer?: NodeJS.Timeout;
  start(): void { this.timer = setInterval(() => console.log("never"), 60_000); }
  stop(): void {
    console.log(this.timer?.hasRef());
    clearInterval(this.timer);
  }
}
const heartbeat = same(new Heartbeat());
heartbeat.start();
heartbeat.stop();
