// Operators, literals, calls and iteration on values that stay in Node.
import { js, show } from "kit";

const seven: any = js("7");
const text: any = js("'2'");
show(seven + seven, seven - 1, seven * 2, seven / 2, seven % 4, seven ** 2, -seven, +text);
show(seven + text, text - seven, text * text, seven / text, -js("5n"));
show(seven < 8, seven <= 6, seven > text, text >= seven, text < "3", text <= "1", seven > 1, seven >= 7);
const map: any = js("new Map([['a', 1], ['b', 2]])");
show(map === map.set("c", 3), map !== js("new Map"), text === "2", seven === text, js("NaN") === js("NaN"), js("-0"));
show(map instanceof js("Map"), js("'é'.repeat(50)") === js("'é'.repeat(50)"));
for (const value of js("[undefined, null, false, 0, NaN, '', 0n, true, 1, 'é', 1n, Symbol(), {}, Map]")) {
  console.log(typeof value, value ? "truthy" : "falsy", `${value ?? "nullish"}`.length > 0 || value === "");
  if (value === 1 || typeof value === "bigint" && value) break;
}

const point: any = { ...js("{ y: 2 }"), x: seven, get z() { return "got"; }, list: [seven, null, undefined, true] };
point.x = 8;
point[text] = "keyed";
show(point.z, point[text], point.list, point.x + point.y, point.missing?.deeper, point.missing?.(), map.get?.("a"));
const { x, y } = point;
const [first, second] = map;
show(x, y, first, second);
let head: any;
const closing = "(function* () { try { yield 1; yield 2; } finally { console.log('closed'); } })()";
show(typeof ([head] = js(closing)), head, typeof ([] = js(closing)));
show(js("(strings, ...values) => [strings, strings.raw, values]")`a\n${seven}b`);
show(new (js("Set"))([1, 1, 2]), (globalThis as any).Math.sign(-3));

function refused(attempt: () => void): void {
  try {
    attempt();
  } catch (error) {
    console.log(error instanceof TypeError);
  }
}
const nothing: any = js("undefined");
refused(() => { const { key } = nothing; show(key); });
refused(() => { show(nothing.key); });
refused(() => { const [only] = nothing; show(only); });
