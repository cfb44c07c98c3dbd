// Every way to read and write `process.exitCode`.
console.log(process.exitCode);
process.exitCode ??= 1;
process.exitCode ??= 2;
console.log(process.exitCode);
process.exitCode = undefined;
const show = () => console.log(process.exitCode === undefined ? "unset" : `code ${process.exitCode}`);
show();
const fail = (code: number) => (process.exitCode = code);
console.log(fail(0));
process.exitCode ||= 6;
show();
process.exitCode = "12";
show();
try {
  process.exitCode = "twelve";
} catch (error) {
  console.log((error as Error).message);
}
process.exitCode = 3;
const code: number = process.exitCode;
process.on("exit", () => (process.exitCode &&= code + 6));
process.exit(process.exitCode);
