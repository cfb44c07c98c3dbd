// close() spares a request in progress and a connection that has asked nothing yet. The time-out then ends them.
import { createServer } from "node:http";
import { connect } from "node:net";

process.on("exit", (code: number) => console.log("exit", code));
const server = createServer((asked, reply) => {
  reply.write("a");
  if (asked.url === "/slow") {
    server.close(() => console.log("closed"));
    setTimeout(() => { reply.end("b"); }, 20);
  } else {
    reply.end("b");
  }
});
server.keepAliveTimeout = 100;

function client(name: string, answered: () => void): (path: string) => void {
  const socket = connect((server.address() as { port: number }).port, "127.0.0.1");
  socket.on("data", (bytes: Buffer) => {
    if (!bytes.toString().endsWith("0\r\n\r\n")) return;
    console.log(name, "answered");
    answered();
  });
  if (name === "idle") socket.on("end", () => { console.log("idle ended"); askLate(); });
  return (path) => { socket.write(`GET ${path} HTTP/1.1\r\nHost: x\r\n\r\n`); };
}

let ask: (path: string) => void = () => {};
let waits = 2;
function askLate(): void { if (--waits === 0) ask("/"); }

server.listen(0, "127.0.0.1", () => {
  ask = client("late", () => {});
  client("idle", () => client("slow", askLate)("/slow"))("/");
});
