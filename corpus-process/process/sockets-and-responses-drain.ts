// Each side writes until it is told to wait, and goes on at `drain`.
import { createServer, type ServerResponse } from "node:http";
import { type AddressInfo, connect } from "node:net";

const chunk = "x".repeat(1 << 16);
const CHUNKS = 400;

function answer(response: ServerResponse, left: number): void {
  while (left-- > 0) {
    if (response.write(chunk)) continue;
    response.once("drain", () => { answer(response, left); });
    waited.add("response");
    return;
  }
  response.end();
}

const waited = new Set<string>();
const server = createServer((request, response) => {
  let size = 0;
  // The body must wait for its reader.
  setTimeout(() => {
    request.on("data", (bytes: Buffer) => { size += bytes.length; });
    request.on("end", () => {
      console.log("received", size);
      response.setHeader("Content-Length", CHUNKS * chunk.length);
      answer(response, CHUNKS);
    });
  }, 50);
});
console.log(server.address());
server.listen(0, "127.0.0.1", () => {
  const { address, family, port } = server.address() as AddressInfo;
  console.log(address, family);
  let [left, received] = [CHUNKS, 0];
  const client = connect(port, "127.0.0.1");
  const send = (): void => {
    while (left > 0) {
      left--;
      if (client.write(chunk)) continue;
      waited.add("socket");
      return;
    }
  };
  client.on("drain", send);
  client.write(`POST / HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: ${CHUNKS * chunk.length}\r\n\r\n`);
  send();
  client.on("data", (bytes: Buffer) => { received += bytes.length; });
  client.on("close", () => {
    console.log("answered", Math.floor(received / chunk.length), waited.has("socket"), waited.has("response"));
    server.close();
  });
});
