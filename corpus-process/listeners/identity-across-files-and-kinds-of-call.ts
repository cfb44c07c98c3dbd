// One function is one listener, whichever file adds or removes it and whatever its type.
import { addPlain, plain, removePlain } from "./identity.island.ts";

const names = ["SIGINT", "SIGTERM", "exit"];
const counts = (label: string) => console.log(label, names.map((name) => process.listenerCount(name)).join());

addPlain();
counts("added by scriptc's calls");
for (const name of names) process.off(name, plain);
counts("removed by name");
names.forEach((name) => process.on(name, plain));
removePlain();
counts("and the other way");

const asynchronous = async () => {};
const returning = () => 1;
function numbered(_signal: string, _number?: number): void {}
process.on("SIGINT", asynchronous).on("SIGINT", returning).on("SIGINT", numbered);
counts("other types");
process
  .removeListener("SIGINT", numbered)
  .off("SIGINT", asynchronous)
  .off("SIGINT", returning);
counts("removed");

const make = (label: string) => () => console.log(label);
const [first, second] = [make("first"), make("second")];
process.on("exit", first).on("exit", second).once("exit", first).on("exit", second);
process.off("exit", first).off("exit", make("never added"));
