import { once } from "node:events";

const line = "x".repeat(1023) + "\n";
let [waits, drains] = [0, 0];
process.stdout.on("drain", () => { drains++; });
console.log("started");
for (let sent = 0; sent < 2048; sent++) {
  if (process.stdout.write(line)) continue;
  waits++;
  await once(process.stdout, "drain");
}
console.log(waits > 0, waits === drains);
