import { type ChildProcess, spawn } from "node:child_process";

function ended(child: ChildProcess): Promise<void> {
  return new Promise<void>((resolve) => {
    child.on("error", (error) => { console.log(error.message); });
    child.once("close", (code, signal) => {
      console.log("close", code, signal, child.exitCode, child.signalCode, child.killed, child.pid === undefined);
      resolve();
    });
  });
}

const filter = spawn("sh", ["-c", 'tr a-z A-Z; echo "$WORD $PWD" >&2'], { stdio: "pipe", cwd: "/", env: { ...process.env, WORD: "in" } });
let [output, errors] = ["", ""];
filter.stdout.on("data", (bytes: Buffer) => { output += bytes.toString(); });
filter.stderr.on("data", (bytes: Buffer) => { errors += bytes.toString(); });
filter.stdin.on("error", (error) => { console.log(error.message); });
filter.stdin.write("one ");
filter.stdin.write(Buffer.from("two"));
filter.stdin.end();
await ended(filter);
console.log(output, errors);

const sleeper = spawn("sleep", ["20"], { stdio: ["ignore", "pipe", "inherit"], detached: true });
sleeper.unref();
sleeper.ref();
sleeper.stdout.destroy();
sleeper.on("spawn", () => { console.log(sleeper.kill("SIGHUP")); });
await ended(sleeper);
console.log(sleeper.kill());

await ended(spawn("sleep", ["20"], { stdio: "ignore", timeout: 10, killSignal: "SIGKILL" }));
await ended(spawn("/no/such/program", [], { stdio: "ignore" }));
await ended(spawn("true", [], { stdio: "ignore", cwd: "/no/such/folder" }));
for (const command of ["", "echo"]) {
  try {
    spawn(command, ["a\0b"], { stdio: "inherit" });
  } catch (error) {
    console.log((error as Error).message);
  }
}
