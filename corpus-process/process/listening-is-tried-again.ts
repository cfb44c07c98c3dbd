import { type AddressInfo, connect, createServer } from "node:net";

const first = createServer();
const second = createServer((socket) => {
  socket.setEncoding("utf8");
  socket.on("data", (text: string) => { socket.end(`${text.length}`); });
  second.close();
});
first.listen(0, "127.0.0.1", () => {
  const { port } = first.address() as AddressInfo;
  second.on("error", (error: NodeJS.ErrnoException) => {
    console.log(error.code);
    first.close(() => { second.listen(port, "127.0.0.1"); });
  });
  second.on("listening", () => {
    const client = connect(port, "127.0.0.1", () => { client.write("€€"); });
    client.on("data", (bytes: Buffer) => { console.log(bytes.toString()); });
  });
  second.listen(port, "127.0.0.1");
});
