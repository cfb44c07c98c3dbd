//! What a program is made of. In a template, `$n` stands for a number, `$s` for a string, `$b` for a boolean, `$a` for an
//! array of numbers and `$t` for one of strings. In `$N`, `$S` and `$B` the names `item`, `word` and `index` may appear too.

/// It declares every variable that the templates use.
pub const OPENING: &str = "\
interface Point { x: number; y: number }
interface Parcel { town: string; weight: number; note?: string }
let one: number = #n, two: number = #n, text: string = #s, other: string = #s;
const numbers: number[] = [#n, #n, #n], words: string[] = [#s, #s, #s];
const point: Point = { x: #n, y: #n }, parcel: Parcel = { town: #s, weight: #n };
const counts = new Map<string, number>(), seen = new Set<number>();
";

pub const CLOSING: &str = "console.log(JSON.stringify([`${one} ${two}`, text, other, numbers.join(), words.join(), `${point.x} ${point.y}`]));\n";

/// The package that programs import, as files beside them.
pub const PACKAGE: &[(&str, &str)] = &[
    (
        "node_modules/fuzz-kit/package.json",
        r#"{ "name": "fuzz-kit", "type": "module", "exports": "./kit.js" }"#,
    ),
    (
        "node_modules/fuzz-kit/kit.js",
        "import { inspect } from 'node:util';
export const show = (value) => inspect(value);
export const number = (value) => value;
export const string = (value) => value;
export const twice = (call, value) => call(call(value));
export const later = async (value) => value;
export const box = (value) => ({ value, get: () => value });
export const fail = (message) => { throw new RangeError(message); };
export const grow = (list) => { list.push(list.length); };
export const move = (point) => { point.x = 41; };
export const list = () => kept;
export const size = () => kept.length;
const kept = [1];
",
    ),
    (
        "node_modules/fuzz-kit/kit.d.ts",
        "export function show(value: any): string;
export function number(value: number): number;
export function string(value: string): string;
export function twice(call: (value: number) => number, value: number): number;
export function later(value: string): Promise<string>;
export function box(value: number): { value: number; get(): number };
export function fail(message: string): void;
export function grow(list: number[]): void;
export function move(point: { x: number; y: number }): void;
export function list(): number[];
export function size(): number;
",
    ),
];

#[rustfmt::skip]
pub const NUMBER_LITERALS: &[&str] = &[
    "0", "(-0)", "1", "2", "3", "(-1)", "0.5", "(-2.5)", "1.005", "255", "1e21", "1e-7", "2147483648", "4294967301",
    "9007199254740992", "1700000000000", "NaN", "Infinity", "(-Infinity)",
];

#[rustfmt::skip]
pub const STRING_LITERALS: &[&str] = &[
    r#""""#, r#""a""#, r#""b,a,,c""#, r#"" 12 ""#, r#""0x1f""#, r#""é""#, r#""Straße""#, r#""a😀b""#, r#""😀😀""#, r#""key=😀""#,
    r#""%d%%""#, r#""$&""#, r#""\uffff""#, r#""\"\n\0""#, r#""__proto__""#, r#""B""#,
];

pub const NUMBER_NAMES: &[&str] = &["one", "two", "point.x", "point.y", "parcel.weight"];
pub const STRING_NAMES: &[&str] = &["text", "other", "parcel.town"];

#[rustfmt::skip]
pub const NUMBERS: &[&str] = &[
    "($n + $n)", "($n - $n)", "($n * $n)", "($n / $n)", "($n % $n)", "($n | $n)", "($n >>> $n)", "($n << $n)", "(-$n)",
    "Math.round($n)", "Math.floor($n)", "Math.max($n, $n)", "Math.min(...$a)", "Math.sqrt($n)", "Math.pow($n, $n)",
    "$s.length", "$s.indexOf($s)", "$s.charCodeAt($n)", "Number($s)", "parseInt($s, 10)", "parseFloat($s)",
    "$a.length", "$a.indexOf($n)", "($a.at($n) ?? 7)", "(numbers[$n] ?? 8)", "$a.reduce((sum, each) => sum + each, 0)",
    "(counts.get($s) ?? 9)", "new Date($n).getTime()", "new Date($n).getUTCDay()", "Date.UTC(2020, $n, $n)", "($b ? $n : $n)",
];

#[rustfmt::skip]
pub const STRINGS: &[&str] = &[
    "($s + $s)", "`${$n}:${$s}`", "String($n)", "$s.trim()", "$s.toUpperCase()", "$s.toLowerCase()", "$s.padStart(5, \"-\")",
    "$s.replaceAll(\"a\", $s)", "$s.replace($s, $s)", "$s.replace(/[a,]/g, $s)", "($n).toFixed(2)", "($n).toString(16)",
    "$a.join()", "$t.join(\"|\")", "JSON.stringify($s)", "JSON.stringify($a)", "JSON.stringify(point)",
    "(words[$n] ?? \"none\")", "(parcel.note ?? other)", "($b ? $s : $s)",
];

#[rustfmt::skip]
pub const BOOLEANS: &[&str] = &[
    "(one < $n)", "(point.x === $n)", "(text < $s)", "(other === $s)", "$s.includes($s)", "$s.startsWith($s)",
    "Number.isInteger($n)", "$a.includes($n)", "seen.has($n)", "/^.$/.test($s)", "($b && $b)", "(!$b)",
];

#[rustfmt::skip]
pub const NUMBER_LISTS: &[&str] = &[
    "[$n, $n].concat(numbers)", "$a.slice($n)", "$a.map((each) => each * 2)", "$a.filter((each) => each > 1)",
    "$t.map((each) => each.length)", "[...$a, $n]", "[...seen]", "$a.toReversed()",
];

pub const STRING_LISTS: &[&str] =
    &["$s.split(\",\")", "[...$s]", "$a.map((each) => `${each}`)", "$t.toSorted()", "[...counts.keys()]"];

/// Statements that are exact when compiled, each with its kind.
#[rustfmt::skip]
pub const EXACT: &[(&str, &str)] = &[
    ("print", "console.log($s, $n, $b);"),
    ("print", "console.log(JSON.stringify($t), `${$n}`, $n);"),
    ("assign", "one = $n; two += $n;"),
    ("assign", "text += $s; parcel.weight = $n;"),
    ("alias", "const same = numbers; same.push($n); same.reverse();"),
    ("alias", "const move = (moved: Point): Point => { moved.x += $n; return moved; }; console.log(move(point) === point);"),
    ("alias", "const points: Point[] = [point, { x: $n, y: $n }]; for (const each of points) each.y = $n;"),
    ("keys", "const made: Parcel = { town: $s, weight: $n, note: $s }; console.log(JSON.stringify([made, parcel]));"),
    ("keys", "console.log(Object.keys(point).join(), JSON.stringify({ ...point, y: $n }));"),
    ("loop", "for (const item of $a) { const index = item, word = other; console.log($N, $S, $B); }"),
    ("loop", "for (const word of $t) { const index = two, item = one; console.log($S, $N, $B); }"),
    ("loop", "$a.forEach((item, index) => { const word = text; console.log($N, $S); });"),
    ("loop", "for (let index = 0; index < numbers.length; index++) { const item = numbers[index], word = other; two = $N; }"),
    ("index", "if (words.length > 2) console.log(words[2].length, words[words.length - 1]);"),
    ("index", "const found = words[$n]; if (found !== undefined) console.log(found.length); console.log(`${numbers[$n]}`);"),
    ("index", "const [first, second] = $s.split(\"=\"); console.log(first.length, second ?? \"none\");"),
    ("edit", "numbers.splice($n, $n); numbers.unshift($n); words.push($s); console.log(words.pop());"),
    ("cut", "const whole = $s, at = whole.indexOf(\"=\"); if (at >= 0) words.push(whole.slice(0, at), whole.slice(at + 1));"),
    ("cut", "console.log(`<${$s.slice($n, $n)}>`, $s.charAt($n) === \"a\");"),
    ("collect", "counts.set($s, $n); seen.add($n); for (const [key, count] of counts) console.log(`${key}=${count}`);"),
    ("sort", "console.log($a.toSorted((a, b) => a - b).join());"),
    ("date", "try { console.log(new Date($n).toISOString()); } catch (error) { console.log(String(error)); }"),
    ("throw", "try { if ($b) throw new TypeError($s); } catch (error) { if (error instanceof Error) console.log(error.message); }"),
    ("union", "const either: string | number | undefined = $b ? $s : $b ? $n : undefined; console.log(typeof either === \"string\" ? either.length : either);"),
    ("await", "const get = async (): Promise<number> => $n; console.log(await get().then((value) => value + 1));"),
];

/// Exact too, but they load Node.
#[rustfmt::skip]
pub const CROSSING: &[(&str, &str)] = &[
    ("crossPrimitive", "const kit = await import(\"fuzz-kit\"); one = kit.number($n); console.log(kit.string($s), await kit.later($s));"),
    ("crossLiteral", "const kit = await import(\"fuzz-kit\"); console.log(kit.show({ z: $n, a: [$n, $s], none: undefined }));"),
    ("crossFunction", "const kit = await import(\"fuzz-kit\"); console.log(kit.twice((value) => value + $n, $n));"),
    ("crossObject", "const kit = await import(\"fuzz-kit\"); const box = kit.box($n); console.log(box.get(), kit.show(box));"),
    ("crossError", "const kit = await import(\"fuzz-kit\"); try { kit.fail($s); } catch (error) { console.log(error instanceof RangeError, String(error)); }"),
];

/// Statements for which compiled code may give another answer than Node.
#[rustfmt::skip]
pub const INEXACT: &[(&str, &str)] = &[
    ("narrower", "const bump = (part: { x: number }): void => { part.x = 77; }; bump(point);"),
    ("wider", "const loose: (number | string)[] = numbers; loose.push(5);"),
    ("jsonCast", "const read = JSON.parse('{\"y\":1,\"z\":2,\"x\":3}') as Point; read.x = $n; console.log(JSON.stringify(read));"),
    ("jsonUnion", "const read = JSON.parse('{\"kind\":\"b\",\"size\":2}') as { kind: \"a\" } | { kind: \"b\"; size: number }; console.log(JSON.stringify(read));"),
    ("keyOrder", "const made: Point = { y: $n, x: $n }; console.log(JSON.stringify(made));"),
    ("lateKey", "const made: { first?: number; last: number } = { last: $n }; made.first = 1; console.log(JSON.stringify(made));"),
    ("inheritedKey", "const table: Record<string, number> = {}; for (const key of [\"constructor\", text]) console.log(`${table[key] ?? 0}`);"),
    ("cutEmoji", "const whole = \"😀\" + $s; words.push(whole.slice(0, 1) + whole.slice(1));"),
    ("indexEmoji", "const whole = $s + \"😀\"; for (let at = 0; at < whole.length; at++) other += whole[at];"),
    ("pastTheEnd", "const add = (list: number[]): number[] => [list[list.length + 1]]; const got = add(numbers); point.x = got[0];"),
    ("notNull", "console.log(counts.get($s + \"?\")!);"),
    ("staleType", "let held: Point | undefined = point; const drop = (): void => { held = undefined; }; drop(); console.log(held === undefined);"),
    ("logarithm", "for (let step = 1; step < 200; step++) console.log(Math.log(step * 1.37));"),
    ("localeOrder", "console.log([\"b\", \"B\", \"a\", $s].sort((a, b) => a.localeCompare(b)).join());"),
    ("dateText", "console.log(new Date(\"March 7, 2021 10:00 UTC\").getTime());"),
    ("dateSetter", "const date = new Date(0); date.setUTCDate($n); console.log(date.getTime());"),
    ("printObject", "console.log(parcel, numbers);"),
    ("returnInTry", "const fail = async (): Promise<number> => { throw new Error($s); }; const run = async (): Promise<number> => { try { return fail(); } catch { return 1; } }; console.log(await run().catch(() => 2));"),
    ("crossArray", "const kit = await import(\"fuzz-kit\"); kit.grow(numbers);"),
    ("crossRecord", "const kit = await import(\"fuzz-kit\"); kit.move(point);"),
    ("crossBack", "const kit = await import(\"fuzz-kit\"); const keep = (list: number[]): void => { list.push($n); }; keep(kit.list()); console.log(kit.size());"),
];
