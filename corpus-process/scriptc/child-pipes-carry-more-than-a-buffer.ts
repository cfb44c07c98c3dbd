// A megabyte goes through a child whose pipes fill.
import { spawn } from "node:child_process";
const child = spawn("cat", [], { stdio: ["pipe", "pipe", "ignore"] });
let bytes = 0;
child.stdout!.on("data", (chunk: Buffer) => { bytes += chunk.length; });
child.on("close", (code: number | null) => { console.log("close", code, bytes); });
child.stdin!.write("x".repeat(1000000));
child.stdin!.end();
