// scriptc refuses most of these lines as they are written, and the build repairs them.
import express from "express";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { parse } from "yaml";
const app = express();
let second: Server | undefined;
const server = app.listen(0, "127.0.0.1", () => {
  const { port } = server.address() as AddressInfo;
  console.log(port > 0);
  second = start();
  second?.on("listening", () => process.kill(process.pid, "SIGHUP"));
});
function start() { return app.listen(0, "127.0.0.1"); }
function stop(which: Server) { which.close(error => second?.close(() => console.log("closed", error))); }
const signals = ["SIGINT", "SIGHUP"] as const;
signals.forEach((signal) => process.once(signal, () => stop(server)));
console.log(signals.map((s) => s.length).join(), (["a", "b"] as const).includes("a"));
const date = parse("2001-01-01", { customTags: ["timestamp"] }) as Date;
console.log(date.getTime());
