// Children that are waited for: their output, status and signal, limits on time and size, and bad arguments.
import { execFileSync, execSync, spawnSync } from "node:child_process";
import type { SpawnSyncReturns } from "node:child_process";

function attempt(work: () => string): void {
  try {
    console.log(work());
  } catch (error) {
    console.log(`${String(error)} ${(error as NodeJS.ErrnoException).code}`);
  }
}

const describe = (result: SpawnSyncReturns<string>): string => `${result.status} ${result.signal} ${result.error?.message} ${result.stdout} ${result.stderr}`;

const SCRIPTS = ["echo é", "echo out; echo err >&2; exit 3", "kill -9 $$", "printf '\\377a'", "cat", "echo > /dev/stderr", "", "a\0"];
for (const script of SCRIPTS) {
  attempt(() => execSync(script, { encoding: "utf8", stdio: "pipe" }));
  attempt(() => execSync(`read line; ${script}`, { input: "in\nput", stdio: ["pipe", "pipe", "ignore"] }).toString("hex"));
  attempt(() => execFileSync("sh", ["-c", `read line; ${script}`], { encoding: "utf8", input: Buffer.from("in\nput") }));
  attempt(() => describe(spawnSync("sh", ["-c", script], { encoding: "utf8" })));
  attempt(() => describe(spawnSync("sh", ["-c", script], { encoding: "utf8", stdio: "ignore" })));
}

for (const file of ["echo", "false", "no-such-command", "/", "/etc/passwd/x", "", "a\0"]) {
  attempt(() => execFileSync(file).toString());
  attempt(() => execFileSync(file, { encoding: "utf8" }));
  attempt(() => execFileSync(file, ["a b", "c"]).toString());
  attempt(() => describe(spawnSync(file, { encoding: "utf8" })));
  attempt(() => spawnSync(file, ["a"]).stdout.toString());
  attempt(() => spawnSync(file, ["a"], { encoding: "utf8", stdio: "inherit" }).stdout.trim());
  attempt(() => spawnSync(file, ["a"], { encoding: "utf8" }).stdout?.trim() ?? "nothing");
  attempt(() => {
    const result = spawnSync(file, ["a"], { encoding: "utf8" });
    if (result.status !== 0) return "failed";
    return result.stdout;
  });
}

for (const cwd of ["/", "/no-such-folder", "/etc/passwd", "", "\0"]) attempt(() => execSync("pwd", { cwd, encoding: "utf8" }));
for (const value of ["é", "", "\0"]) {
  attempt(() => execSync('echo "$VALUE ${PATH:+path}"', { env: { ...process.env, VALUE: value }, encoding: "utf8" }));
  attempt(() => execFileSync("/usr/bin/env", { env: { B: value, A: undefined }, encoding: "utf8" }));
}
attempt(() => execSync("echo ${PATH:+path}", { env: process.env, encoding: "utf8" }));
attempt(() => describe(spawnSync("true", { env: { PATH: "/no-such-folder" }, encoding: "utf8" })));

attempt(() => `${execSync("head -c 1048576 /dev/zero").length}`);
attempt(() => `${execSync("head -c 1048577 /dev/zero").length}`);
attempt(() => `${execFileSync("cat", { input: "0123456789".repeat(300000), maxBuffer: Infinity }).length}`);
attempt(() => `${spawnSync("true", { input: "0123456789".repeat(300000) }).error?.message}`);
attempt(() => describe(spawnSync("sh", ["-c", "echo abcdef; exec sleep 60"], { encoding: "utf8", maxBuffer: 3 })));
attempt(() => describe(spawnSync("sleep", ["60"], { encoding: "utf8", timeout: 20, killSignal: "SIGKILL" })));
attempt(() => execSync("exec sleep 60", { encoding: "utf8", timeout: 20 }));
for (const limit of [0, -1, NaN, 60000.5, -1e10]) {
  attempt(() => execSync("echo time", { encoding: "utf8", timeout: limit }));
  attempt(() => execSync("echo size", { encoding: "utf8", maxBuffer: limit }));
}

console.log("before");
execSync("echo between", { stdio: "inherit" });
console.log("after");
