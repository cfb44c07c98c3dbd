// With no descriptor left, a connection is dropped, and a connect or a spawn fails. Then all works again.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { connect, createServer } from "node:net";

const held: number[] = [];
const server = createServer((socket) => { socket.end("served"); });
const port = (): number => (server.address() as { port: number }).port;
const codeOf = (error: Error): string => (error as NodeJS.ErrnoException).code ?? "";

function ask(then: () => void): void {
  const client = connect(port(), "127.0.0.1");
  client.on("data", (bytes: Buffer) => console.log(bytes.toString()));
  client.on("error", (error: Error) => console.log("connect", codeOf(error)));
  client.on("close", then);
}

function recover(): void {
  console.log("dropped");
  for (const descriptor of held) closeSync(descriptor);
  ask(() => { server.close(); });
}

server.listen(0, "127.0.0.1", () => {
  console.log("listening");
  execFileSync("prlimit", [`--pid=${process.pid}`, "--nofile=64"]);
  try {
    for (;;) held.push(openSync("/dev/null", "r"));
  } catch {
    console.log("full");
  }
  const failure = spawnSync("true", []).error;
  console.log("spawnSync", failure ? codeOf(failure) : "");
  spawn("true", [], { stdio: ["ignore", "pipe", "pipe"] }).on("error", (error: Error) => {
    console.log("spawn", codeOf(error));
    ask(() => {
      closeSync(held.pop() as number);
      ask(recover);
    });
  });
});
