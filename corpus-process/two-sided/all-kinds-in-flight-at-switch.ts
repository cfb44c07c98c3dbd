// A promise timer, an interval, a file callback, a server and a child are all pending when Node loads.
import { callSync } from "#island";
import { spawn } from "node:child_process";
import { mkdtempSync, rename, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
const results: string[] = [];
function done(what: string): void {
  results.push(callSync("./all-kinds-in-flight-at-switch.island.cjs", "shout", what) as string);
}
process.on("exit", () => { console.log(results.sort().join("\n")); });
const server = createServer((peer) => { peer.end("server"); server.close(); });
server.listen(0, "127.0.0.1", () => {
  sleep(20).then(() => { done("sleep"); });
  let beats = 0;
  const interval = setInterval(() => { if (++beats === 3) { clearInterval(interval); done("interval"); } }, 5);
  const folder = mkdtempSync(tmpdir() + "/in-flight-");
  writeFileSync(folder + "/a", "");
  rename(folder + "/a", folder + "/b", () => { rmSync(folder, { recursive: true }); done("rename"); });
  const client = connect((server.address() as { port: number }).port, "127.0.0.1");
  client.on("data", (chunk: Buffer) => { done(chunk.toString()); });
  spawn("sh", ["-c", "exit 7"], { stdio: "ignore" }).on("exit", (code: number | null) => { done("child " + code); });
  done("load");
});
