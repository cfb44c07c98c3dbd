// Arithmetic, rounding, reading and writing, on the numbers at which implementations part.
const odd = [0, -0, 1, -1, 0.5, -0.5, 2.5, -2.5, 1.005, 1e21, 1e-7, 123456789.125, NaN, Infinity, -Infinity, 2 ** 31, 2 ** 32 + 5, 2 ** 53, 5e-324, 0.49999999999999994];
const texts = ["", " 12 ", "0x1f", "1e3", "-0", "12px", ".5", "5.", "1_0", "-Infinity", "0b11", "+5", "9007199254740993123", "\u00a01\n"];

function alone(x: number): void {
  console.log(x, String(x), x.toString(), "" + x, x + "", +x, -x, ~x, !x, Boolean(x), JSON.stringify(x));
  console.log(x.toFixed(), x.toFixed(2), x.toFixed(20), x.toString(16), x.toString(2), x.toString(8));
  console.log(Math.abs(x), Math.ceil(x), Math.clz32(x), Math.floor(x), Math.fround(x), Math.round(x), Math.sign(x), Math.sqrt(x), Math.trunc(x));
  console.log(isFinite(x), isNaN(x), Number.isFinite(x), Number.isInteger(x), Number.isNaN(x), Number.isSafeInteger(x), 2 ** x, x ** 3);
  try {
    console.log((1.5).toFixed(x));
  } catch (error) {
    console.log(String(error));
  }
}

function pair(x: number, y: number): void {
  console.log(x + y, x - y, x * y, x / y, x % y, x & y, x | y, x ^ y, x << y, x >> y, x >>> y, Math.imul(x, y), Math.pow(x, y));
  console.log(x < y, x <= y, x > y, x >= y, x === y, x !== y, x == y, x != y, Object.is(x, y), Math.min(x, y), Math.max(x, y));
}

function inPlace(x: number): void {
  const seen: number[] = [];
  let value = x;
  value += 7; value *= 3; value -= 1; value /= 2; value %= 100; seen.push(value);
  value <<= 29; value >>= 1; seen.push(value);
  value >>>= 1; value |= 5; value &= 0xff0f; value ^= 3; value++; seen.push(value);
  value--;
  console.log(seen.join(), value);
}

function read(text: string): void {
  console.log(Number(text), +text, parseInt(text), parseInt(text, 16), parseFloat(text), Number.parseInt(text), Number.parseInt(text, 2), Number.parseFloat(text));
}

for (const x of odd) {
  alone(x);
  inPlace(x);
  for (const y of odd) pair(x, y);
}
for (const text of texts) read(text);
console.log(Math.min(), Math.max(...odd), Math.E, Math.PI, Math.random() < 1, Number(true), Number(undefined));
console.log(Number.EPSILON, Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER, Number.MAX_VALUE, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY);

function moment(time: number): void {
  const date = new Date(time);
  console.log(date.getTime(), date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate(), date.getUTCDay());
  console.log(date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds(), date.getUTCMilliseconds(), Date.UTC(2020, time, 3), Date.UTC(time, 1, 1, 1, 1, 1, 1));
  try {
    console.log(date.toISOString());
  } catch (error) {
    console.log(`${error}`);
  }
}
for (const time of [...odd, -1e14, 8.64e15, 8.64e15 + 1]) moment(time);
console.log(Date.now() > 0);
