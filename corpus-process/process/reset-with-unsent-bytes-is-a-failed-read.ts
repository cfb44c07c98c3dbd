import { type AddressInfo, createServer } from "node:net";
import { spawn } from "node:child_process";

// The client reads one byte and leaves, which resets the connection.
const server = createServer((socket) => {
  socket.on("error", (error) => { console.log(error.message); });
  socket.on("close", () => { server.close(); });
  socket.on("data", () => {});
  socket.write(Buffer.alloc(50_000_000));
});
server.listen(0, "127.0.0.1", () => {
  const { port } = server.address() as AddressInfo;
  spawn("bash", ["-c", `exec 3</dev/tcp/127.0.0.1/${port}; head -c 1 <&3 >/dev/null; sleep 0.3`], { stdio: "inherit" });
});
