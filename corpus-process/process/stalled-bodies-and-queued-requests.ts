import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";

const server = createServer({ connectionsCheckingInterval: 50, requestTimeout: 1000, keepAliveTimeout: 9000 }, (request, response) => {
  if (request.method === "GET") setTimeout(() => { response.end(`${request.url}\r\n`); }, 5);
});

function ask(port: number, text: string): Promise<void> {
  return new Promise<void>((resolve) => {
    let answer = "";
    const client = connect(port, "127.0.0.1", () => { client.write(text); });
    client.on("data", (bytes: Buffer) => { answer += bytes.toString(); });
    client.on("close", () => {
      console.log(answer.split("\r\n").filter((line) => line !== "" && !line.startsWith("Date")).join(" | "));
      resolve();
    });
  });
}

await new Promise<void>((resolve) => { server.listen(0, "127.0.0.1", () => { resolve(); }); });
const { port } = server.address() as AddressInfo;
console.log(server.headersTimeout, server.requestTimeout);
await ask(port, "GET /1 HTTP/1.1\r\nHost: a\r\n\r\nGET /2 HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n");
await ask(port, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf");
server.close();
