// A server's listening and close events come before immediates.
import { createServer } from "node:net";
process.on("exit", () => { console.log("exit"); });
const server = createServer(() => {});
setImmediate(() => {
  setImmediate(() => { console.log("immediate"); });
  server.listen(0, "127.0.0.1", () => {
    console.log("listening");
    server.close(() => { console.log("closed"); });
    queueMicrotask(() => { console.log("job"); });
  });
  process.nextTick(() => { console.log("tick"); });
});
