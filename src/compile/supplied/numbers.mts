// Functions of numbers that scriptc lacks.

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz";

export function finite(value: number): boolean {
  return Number.isFinite(value);
}

export function integerIn(text: string, radix: number = 0): number {
  return parseInt(text, radix);
}

export function floatIn(text: string): number {
  return parseFloat(text);
}

/** `toString` with a radix that is a power of two, in which every number has an exact form. */
export function inRadix(value: number, radix: number): string {
  if (!Number.isFinite(value)) return `${value}`;
  const digits: string[] = [];
  for (let whole = Math.floor(Math.abs(value)); whole > 0 || digits.length === 0; whole = Math.floor(whole / radix)) {
    digits.push(DIGITS.charAt(whole % radix));
  }
  let text = (value < 0 ? "-" : "") + digits.reverse().join("");
  let fraction = Math.abs(value) % 1;
  if (fraction > 0) text += ".";
  for (; fraction > 0; fraction = (fraction * radix) % 1) text += DIGITS.charAt(Math.floor(fraction * radix));
  return text;
}
