// Primitives, literals, functions, promises and errors cross to a package and back, in a program that stays compiled.
import { setImmediate as turn } from "node:timers/promises";

async function doubleLater(value: number): Promise<number> {
  await turn();
  return value * 2;
}
const double = (value: number): Promise<number> => doubleLater(value);
const shout = (text: string): string => text.toUpperCase();

const { js, later, show } = await import("kit");
show(NaN, -0, "é😀", null, undefined, { last: 1, first: [NaN, "a", undefined], inner: { none: undefined } }, []);
show(shout, js("(call) => call.constructor.name")(double), js("(call) => `${call}`")(shout), js("(one, other) => one === other")(shout, shout));
show(await js("(call) => call(21)")(double), js("(call) => [1, 2].map(call)")((item: number) => item + 0.5));

const { parse, gt } = await import("semver");
const version = parse("1.2.3");
if (version !== null) console.log(version.minor, version.format(), gt(version, "1.0.0"), `${version}`);

queueMicrotask(() => queueMicrotask(() => console.log("second job")));
show(await later("awaited"));
try {
  js("(call) => call()")(() => { throw new RangeError("through Node"); });
} catch (error) {
  console.log(error instanceof RangeError, String(error));
}
try {
  gt("no version", "1.0.0");
} catch (error) {
  console.log(error instanceof TypeError, (error as Error).message);
}
