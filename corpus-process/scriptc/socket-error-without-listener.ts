// A refused connection with no error listener is an uncaught exception.
// procstate: uncaught the case is about how that error ends the program
import { connect, createServer } from "node:net";
process.on("exit", (code: number) => { console.log("exit", code); });
const server = createServer(() => {});
server.listen(0, "127.0.0.1", () => {
  const port = (server.address() as { port: number }).port;
  server.close(() => { connect(port, "127.0.0.1"); });
});
