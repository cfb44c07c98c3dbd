async function count(): Promise<void> {
  for (let job = 1; job <= 5; job++) {
    await Promise.resolve();
    console.log("job", job);
  }
}

async function soon(value: number): Promise<number> {
  await Promise.resolve();
  return value;
}

async function failing(): Promise<number> {
  throw new Error("no");
}

const none: Promise<number>[] = [];
const two = [Promise.resolve(1), soon(2)];
void count();
void Promise.all(two).then((values) => { console.log("all", values.join()); });
void Promise.all(none).then(() => { console.log("none"); });
void Promise.race([soon(1), Promise.resolve(2)]).then((value) => { console.log("race", value); });
void Promise.all([soon(1), failing(), failing()]).catch(() => { console.log("failed"); });
