import { type AddressInfo, connect, createServer, type Server } from "node:net";

const portOf = (server: Server): number => (server.address() as AddressInfo).port;

function ask(port: number, question: string): Promise<void> {
  return new Promise<void>((resolve) => {
    let answer = "";
    const client = connect(port, "127.0.0.1", () => { client.write(Buffer.from(question)); });
    client.setEncoding("utf8");
    client.once("connect", () => { client.end("!"); });
    client.on("data", (text: string) => { answer += text; });
    client.once("error", (error) => { console.log(error.message.startsWith("connect ECONNREFUSED 127.0.0.1:")); });
    client.on("end", () => { console.log("end", answer); });
    client.on("close", () => {
      client.destroy();
      resolve();
    });
  });
}

const echo = createServer((socket) => { socket.pipe(socket); });
await new Promise<void>((resolve) => { echo.listen(0, "127.0.0.1", () => { resolve(); }); });
const port = portOf(echo);
console.log((echo.address() as AddressInfo).address, (echo.address() as AddressInfo).family);
await ask(port, "€uro");

const rival = createServer();
await new Promise<void>((resolve) => {
  rival.on("error", (error) => {
    console.log(error.message.replace(`${port}`, "PORT"));
    resolve();
  });
  rival.listen(port);
});
await new Promise<void>((resolve) => { rival.close(() => { resolve(); }); });

echo.on("close", () => { console.log("closed"); });
await new Promise<void>((resolve) => { echo.close(() => { resolve(); }); });
console.log(echo.address() === null);
await ask(port, "anyone?");
