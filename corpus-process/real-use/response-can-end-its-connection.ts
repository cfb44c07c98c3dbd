// A draining server says "Connection: close", and does not wait for the client to act on that.
import { createServer } from "node:http";
import { connect } from "node:net";

const body = "x".repeat(3 << 20);
const server = createServer((_asked, reply) => {
  reply.writeHead(200, { connection: "close", "content-length": `${body.length}` });
  reply.end(body);
});
server.keepAliveTimeout = 0;
server.listen(0, "127.0.0.1", () => {
  const client = connect((server.address() as { port: number }).port, "127.0.0.1");
  let received = 0;
  client.write("GET / HTTP/1.1\r\nHost: x\r\n\r\n");
  client.on("data", (bytes: Buffer) => { received += bytes.length; });
  client.on("end", () => process.exit(received > body.length ? 0 : 1));
});
