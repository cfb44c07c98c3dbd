// One closure is one function, with its length, however often it crosses.
import { js, show } from "kit";

const emitter: any = js("new (process.getBuiltinModule('events'))");
const listener = (name: string, count: number | undefined): void => { console.log(name, count ?? "no count"); };
emitter.on("event", listener);
emitter.emit("event", "first");
emitter.emit("event", "second", 2, "surplus");
js("process.getBuiltinModule('v8').setFlagsFromString('--expose-gc') ?? process.getBuiltinModule('vm').runInNewContext('gc')")();
emitter.off("event", listener);
show(emitter.listenerCount("event"), js("(f) => f.length")(listener));
js("(f) => f(Buffer.from('bytes'), 2)")((chunk: Buffer, count: number) => { console.log(chunk.toString(), count); });

const recurse: any = js("(f, depth) => f(depth)");
function dive(depth: number): number {
  return depth === 0 ? 0 : 1 + (recurse(dive, depth - 1) as number);
}
console.log(dive(100));
try {
  dive(-1);
} catch (error) {
  console.log(error instanceof RangeError);
}
console.log(dive(100));
