// Methods of strings that scriptc lacks, or that end the program where Node throws.

/** The longest string that V8 can make. */
const LONGEST = 2 ** 29 - 24;

export function repeat(text: string, count: number): string {
  if (count <= -1 || count === Infinity) throw new RangeError(`Invalid count value: ${count}`);
  if (text.length * Math.trunc(count) > LONGEST) throw new RangeError("Invalid string length");
  return text === "" ? "" : text.repeat(count);
}

/** The replacement for a match from `start` to `end`, with its `$` patterns filled in. */
function filledIn(replacement: string, text: string, start: number, end: number): string {
  let result = "";
  let isOpen = false;
  for (const letter of replacement) {
    if (!isOpen) result += letter === "$" ? "" : letter;
    else if (letter === "&") result += text.slice(start, end);
    else if (letter === "`") result += text.slice(0, start);
    else if (letter === "'") result += text.slice(end);
    else result += letter === "$" ? "$" : `$${letter}`;
    isOpen = !isOpen && letter === "$";
  }
  return isOpen ? `${result}$` : result;
}

export function replace(text: string, sought: string, replacement: string): string {
  const start = text.indexOf(sought);
  const end = start + sought.length;
  return start < 0 ? text : text.slice(0, start) + filledIn(replacement, text, start, end) + text.slice(end);
}

/** `sought` is not empty. */
export function replaceAll(text: string, sought: string, replacement: string): string {
  let result = "";
  let done = 0;
  for (let start = text.indexOf(sought); start >= 0; start = text.indexOf(sought, done)) {
    result += text.slice(done, start) + filledIn(replacement, text, start, start + sought.length);
    done = start + sought.length;
  }
  return result + text.slice(done);
}
