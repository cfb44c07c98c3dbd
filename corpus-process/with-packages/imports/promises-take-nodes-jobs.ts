// Awaiting across the two sides takes as many jobs as within Node.
import { js, later, show } from "kit";

js("async function count() { for (let job = 1; job <= 14; job++) { await null; console.log('job', job); } }")();
const watch: any = js("(name, f) => f().then((value) => console.log(name, value), (error) => console.log(name, error.message))");
async function soon(): Promise<void> { await later(0); }
watch("settled", async (): Promise<number> => 1);
watch("text", async (): Promise<string> => { await soon(); return "t"; });
watch("flag", async (): Promise<boolean> => { await later(0); return true; });
watch("value", async (): Promise<any> => { const value: any = await later(js("new Set")); return value; });
watch("nothing", async (): Promise<void> => { await later(0); });
watch("rejected", async (): Promise<void> => { await later(0); throw new Error("compiled"); });
show("awaited", await later(1));
show("a plain value", await js("2"));
show("a thenable", await js("{ then: (done) => done(3) }"));
try {
  await js("Promise.reject(Object.assign(new TypeError('refused'), { status: 9 }))");
} catch (error) {
  show(error instanceof TypeError, (error as any).status);
}
const [four, five] = await Promise.all([later(4), later(5)]);
show(four, five, await Promise.race([later("first"), soon()]));
show(await js("(f) => f()")(async (): Promise<{ id: number }> => ({ id: 6 })));

const storage: any = js("new (process.getBuiltinModule('async_hooks').AsyncLocalStorage)");
await storage.run("store", async (): Promise<void> => {
  await later(0);
  await new Promise<void>((done) => { setTimeout(() => done(), 1); });
  show(storage.getStore());
});
show(storage.getStore());
