// A call that can never go on runs neither its `catch` nor its `finally`, and one that still can is left alone.
async function waitFor(name: string, promise: Promise<void>): Promise<void> {
  try {
    await promise;
    console.log(name, "went on");
  } catch {
    console.log(name, "caught");
  } finally {
    console.log(name, "finished");
  }
}

function cancelled(): Promise<void> {
  return new Promise<void>((resolve) => { clearTimeout(setTimeout(resolve, 1)); });
}

function* counting(): Generator<number> {
  try {
    yield 1;
    yield 2;
  } finally {
    console.log("generator finished");
  }
}

void waitFor("cancelled", cancelled());
void waitFor("outer", waitFor("inner", cancelled()));
void waitFor("no resolver", new Promise<void>(() => {}));
void waitFor("thrown", new Promise<void>((_resolve) => { throw new Error("at once"); }));
void waitFor("only reject", new Promise<void>((_resolve, reject) => { setTimeout(() => { reject(new Error("late")); }, 1); }));
cancelled().then(() => { console.log("then"); }).catch(() => { console.log("catch"); }).finally(() => { console.log("finally"); });
void waitFor("race", Promise.race([cancelled(), new Promise<void>((resolve) => { setTimeout(resolve, 20); })]));
console.log(counting().next().value);
for (const each of counting()) if (each === 1) break;
