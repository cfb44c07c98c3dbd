// Each would take minutes, or overflow the stack, if its cost grew faster than in Node.
class Link {
  next: Link | null = null;
}

class Log {
  text = "";

  add(line: string): void {
    this.text += line + "\n";
  }
}

function linked(count: number, isRing: boolean): number {
  const last = new Link();
  let head = last;
  for (let index = 0; index < count; index++) {
    const link = new Link();
    link.next = head;
    head = link;
  }
  if (isRing) last.next = head;
  return count;
}

const queue: number[] = [];
for (let index = 0; index < 10000; index++) queue.push(index);
let sum = 0;
for (let index = 0; queue.length > 0; index++) {
  sum += queue.shift() ?? 0;
  if (index < 1000000) queue.push(index);
}
const names = ["a", "b", "c"];
names.shift();
names.unshift("z");
names.push("d");
console.log(sum, names.shift(), names.join());

const log = new Log();
const record = { text: "" };
let shared = "";
const note = (line: string): void => { shared += line; };
for (let index = 0; index < 300000; index++) {
  log.add("0123456789");
  record.text += "0123456789";
  note("0123456789");
}
const earlier = record.text;
record.text += "!";
console.log(log.text.length, record.text.length, earlier.length, shared.length);
console.log(linked(500000, false), linked(500000, true), linked(500000, false));
