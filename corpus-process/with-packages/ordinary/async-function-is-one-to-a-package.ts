// Node tells an async function from a plain one by more than its prototype.
async function handle(): Promise<number> {
  return 1;
}
const { js, show } = await import("kit");
show(handle, js("(call) => process.getBuiltinModule('util').types.isAsyncFunction(call)")(handle));
