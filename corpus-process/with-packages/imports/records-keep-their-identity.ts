// Where a copy would show, the program and the package have the same record.
import { call, js, same, stats } from "kit";
import { forEach, maxBy, merge } from "lodash-es";

interface Session { user: string; hits: number }
const cache: { get(key: string): Session; set(key: string, value: Session): void } = js("new Map");
cache.set("a", { user: "ann", hits: 0 });
const session = cache.get("a");
session.hits++;
console.log(cache.get("a"));

interface Person { name: string; age: number }
const people: Person[] = [{ name: "a", age: 3 }, { name: "b", age: 1 }];
forEach(people, (person) => { person.age++; });
console.log(people[0].age, maxBy(people, (person) => person.age) === people[0]);

const settings = { retries: 1, log: { level: "info" } };
merge(settings, { log: { level: "debug" } });
console.log(settings.log.level, same(settings) === settings);

const all = stats();
const sizes = all.sizes;
sizes.push(9);
function reset(part: { count: number }): void { part.count = 0; }
reset(all.inner);
console.log(all.sizes, all.inner);

// The first of these has only fields that the second has too.
type Message = { op: "join"; room: string } | { op: "say"; room: string; text: string };
const show = (message: Message): void => console.log(message.op === "say" ? `${message.text}!` : message.room);
show(JSON.parse('{"op":"say","room":"r","text":"parsed"}') as Message);
call(show, js("{ op: 'say', room: 'r', text: 'given' }"));
