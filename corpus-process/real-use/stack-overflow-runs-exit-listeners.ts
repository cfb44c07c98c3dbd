// Endless recursion is an uncaught error, so clean-up still runs.
// procstate: uncaught nothing catches the overflow
process.on("exit", (code: number) => console.log("exit", code));
function descend(depth: number): number {
  const frame = [depth];
  frame.push(descend(depth + 1));
  return frame[1] + 1;
}
console.log(descend(0));
