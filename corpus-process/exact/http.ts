import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, connect } from "node:net";

function answer(request: IncomingMessage, response: ServerResponse): void {
  let body = "";
  request.setEncoding("utf8");
  request.on("data", (text: string) => { body += text; });
  request.on("error", (error) => { console.log(error.message); });
  response.once("finish", () => { console.log("finish", response.statusCode); });
  response.on("close", () => { console.log("close", request.url, response.headersSent); });
  request.on("end", () => {
    response.setHeader("Date", "today");
    if (request.url === "/never") return;
    if (request.method === "POST") {
      response.writeHead(201, { "Content-Type": "text/plain", "X-Size": body.length });
      response.write(`${request.headers["accept-language"] ?? "nobody"} `);
    } else response.statusCode = 404;
    response.end(Buffer.from(`${request.headers.host} ${body}`));
  });
}

function ask(port: number, head: string, body: string, hangsUp: boolean): Promise<void> {
  return new Promise<void>((resolve) => {
    let received = "";
    const client = connect(port, "127.0.0.1");
    client.write(`${head}\r\nHost: here\r\nConnection: close\r\n\r\n${body}`);
    if (hangsUp) client.end();
    client.on("data", (bytes: Buffer) => { received += bytes.toString(); });
    client.on("close", () => {
      // The server's own `close` may come a turn later.
      setTimeout(() => {
        console.log(JSON.stringify(received));
        resolve();
      }, 20);
    });
  });
}

const server = createServer(answer);
server.headersTimeout = 50000;
server.requestTimeout = 60000;
server.keepAliveTimeout = 1000;
await new Promise<void>((resolve) => { server.listen(0, "127.0.0.1", () => { resolve(); }); });
const port = (server.address() as AddressInfo).port;
await ask(port, "GET /missing HTTP/1.1", "", false);
await ask(port, "POST / HTTP/1.1\r\nAccept-Language: a\r\nAccept-Language: b\r\nContent-Length: 3", "€", false);
await ask(port, "GET /never HTTP/1.1", "", true);
await ask(port, "POST /cut HTTP/1.1\r\nContent-Length: 9", "a", true);
server.closeIdleConnections();
server.closeAllConnections();
server.close(() => { console.log("closed"); });

const spare = createServer({ headersTimeout: 1000, requestTimeout: 2000, keepAliveTimeout: 10, connectionsCheckingInterval: 100 }, answer);
spare.on("error", (error) => { console.log(error.message); });
try {
  spare.listen(-1);
} catch (error) {
  console.log((error as Error).message);
}
