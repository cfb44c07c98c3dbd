// Searching, changing and cutting text that has accents and emoji.
const texts = ["", " a ", "abcabc", "é", "ß", "İ", "ΑΣ", "a😀b", "😀=😀", "\u00a0x\ufeff", "1,2,,3", "\uffff", "\0z", "--name=é😀", "$&", "a.txt"];

function alone(text: string): void {
  console.log(JSON.stringify([text.trim(), text.trimStart(), text.trimEnd(), text.toUpperCase(), text.toLowerCase(), text.padStart(5), text.padEnd(6, "xy")]));
  console.log(text.length, text.charCodeAt(1), text.charCodeAt(2), encodeURIComponent(text), text.repeat(2), [...text].length, Array.from(text).join("|"));
  console.log(JSON.stringify([text.split(","), text.split(",", 2), text.split(/\s+/)]), text.replaceAll("a", "[$&$$$`$'$1$"), text.replace(/[a,]/g, "<$&>"));
  console.log(/^\d+/.test(text), /^.$/.test(text), /^a.b$/u.test(text), /SS/i.test(text), text.search(/b/), text.replaceAll(/A/gi, "$$"));
  for (const letter of text) console.log(letter);
}

function pair(one: string, other: string): void {
  console.log(one < other, one <= other, one > other, one >= other, one === other, one == other, one != other, one.indexOf(other), one.indexOf(other, 2), one.lastIndexOf(other));
  console.log(one.includes(other), one.startsWith(other), one.startsWith(other, 1), one.endsWith(other), one.replace(other, "($`|$')"));
}

/** Each cut is between two characters, or its piece is only printed or compared. */
function cut(text: string): void {
  const equals = text.indexOf("=");
  if (equals !== -1) console.log(JSON.stringify([text.slice(0, equals), text.substring(equals + 1)]));
  if (text.startsWith("--")) console.log(JSON.stringify(text.slice(2)));
  if (text.endsWith(".txt")) console.log(JSON.stringify(text.slice(0, -4)));
  console.log(`<${text.slice(1, 2)}>`, text.charAt(1) === "b", text[0] === "-", text.charAt(2));
  for (let place = 0; place < text.length; place++) console.log(text[place]);
  const parts = text.match(/^--(\w+)=(.*)$/);
  if (parts) console.log(parts[1], parts[2]);
  const number = /(\d),(\d)/.exec(text);
  if (number !== null) console.log(number[0], number[2]);
}

for (const text of texts) {
  alone(text);
  cut(text);
  for (const other of texts) pair(text, other);
}
for (const count of [-1, -0.5, Infinity, NaN, 2.7, 2 ** 40]) {
  try {
    console.log("ab".repeat(count));
  } catch (error) {
    console.log(String(error));
  }
}
let grown = `plain`;
grown += 1;
console.log(grown + process.env.NOT_SET + true);
