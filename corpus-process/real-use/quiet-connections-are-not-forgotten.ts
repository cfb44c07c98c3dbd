// With many connections open, each is still served, written to and closed, whichever side begins.
import { connect, createServer } from "node:net";

const COUNT = 120;
const finishers: (() => void)[] = [];
let [greeted, closed, heard] = [0, 0, 0];

function finishAll(): void {
  for (const finish of finishers) finish();
  server.close(() => console.log("server closed"));
}

const server = createServer((socket) => {
  const way = finishers.length % 3;
  finishers.push(() => {
    if (way === 0) socket.destroy();
    else if (way === 1) socket.end("bye");
    else socket.write("ask");
  });
  socket.on("data", (bytes: Buffer) => {
    if (bytes.toString() !== "hello") heard += 1;
    else if (++greeted === COUNT) setTimeout(finishAll, 1);
  });
  socket.on("close", () => { closed += 1; });
});
server.listen(0, "127.0.0.1", () => {
  for (let count = 0; count < COUNT; count += 1) {
    const client = connect((server.address() as { port: number }).port, "127.0.0.1");
    client.write("hello");
    client.on("data", (bytes: Buffer) => { if (bytes.toString() === "ask") client.end("answer"); });
  }
});
process.on("exit", () => console.log(greeted, heard, closed));
