// Under process.exit() no job and no finally block runs.
process.on("exit", (code: number) => { console.log("exit", code); queueMicrotask(() => { console.log("job from exit"); }); });
async function main(): Promise<void> {
  await Promise.resolve();
  queueMicrotask(() => { console.log("job"); });
  process.nextTick(() => { console.log("tick"); });
  try { process.exit(-1); } finally { console.log("finally"); }
}
main();
