// What Node reports when a program writes or listens at the wrong time.
import { spawn } from "node:child_process";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const report = (error: NodeJS.ErrnoException): void => { console.log(error.code, error.message); };

function attempt(action: () => void): void {
  try {
    action();
  } catch (error) {
    report(error as Error);
  }
}

const server = createServer((socket) => {
  socket.on("error", report);
  socket.on("data", (bytes: Buffer) => {
    socket.end("bye");
    if (bytes.toString() === "write") socket.write("more");
    else socket.end("more");
  });
});
await new Promise<void>((resolve) => { server.listen(0, "127.0.0.1", () => { resolve(); }); });
attempt(() => { server.listen(0); });
attempt(() => { connect(70000, "127.0.0.1"); });
for (const word of ["write", "end"]) {
  const client = connect((server.address() as { port: number }).port, "127.0.0.1");
  client.write(word);
  client.on("data", (bytes: Buffer) => { console.log(bytes.toString()); });
  await new Promise<void>((resolve) => { client.on("close", () => { resolve(); }); });
}
server.close();

const child = spawn("echo", ["unheard"], { stdio: ["ignore", "pipe", "ignore"] });
await new Promise<void>((resolve) => { child.on("exit", () => { resolve(); }); });
await sleep(20);
child.stdout.on("data", (bytes: Buffer) => { console.log(bytes.toString()); });
