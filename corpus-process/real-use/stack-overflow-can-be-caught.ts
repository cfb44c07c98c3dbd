// Each way to recurse ends in a RangeError, on the main stack and on a fiber, and deep recursion still works.
// procstate: uncaught the last overflow is an unhandled rejection
import { EventEmitter } from "node:events";

process.on("exit", (code: number) => console.log("exit", code));

function attempt(name: string, run: () => void): void {
  try {
    run();
    console.log(name, "returned");
  } catch (error) {
    console.log(name, error instanceof RangeError, (error as Error).message);
  }
}

function tail(depth: number): number { return tail(depth + 1); }
function ping(depth: number): number { return pong(depth + 1) + 1; }
function pong(depth: number): number { return ping(depth + 1) + 1; }
function down(depth: number): number { return depth === 0 ? 0 : down(depth - 1) + 1; }
function mapped(depth: number): number { return [depth].map((each) => mapped(each + 1))[0]; }
class Shape { area(): number { return 0; } }
class Frame extends Shape {
  inner: Shape = new Shape();
  area(): number { return this.inner.area() + 1; }
}
function* count(from: number): Generator<number> {
  for (const each of count(from + 1)) yield each;
}

function attemptAll(): void {
  attempt("tail", () => { tail(0); });
  attempt("mutual", () => { ping(0); });
  attempt("callback", () => { mapped(0); });
  attempt("method", () => {
    const frame = new Frame();
    frame.inner = frame;
    frame.area();
  });
  attempt("emitter", () => {
    const emitter = new EventEmitter();
    emitter.on("again", () => { emitter.emit("again"); });
    emitter.emit("again");
  });
  attempt("generator", () => { count(0).next(); });
  attempt("deep", () => { console.log(down(8000)); });
}

async function nested(depth: number): Promise<number> { return depth === 0 ? 0 : (await nested(depth - 1)) + 1; }

async function onFiber(): Promise<void> {
  await null;
  attemptAll();
  console.log(await nested(3000));
  tail(0);
}

attemptAll();
onFiber();
