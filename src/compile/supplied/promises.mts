// Node takes one more promise job than scriptc to follow a promise that is given as another's result.
// scriptc cannot put `void` for a type parameter, so each function has a second form for a promise with no value.

/** For `return promise` in an async function, which is compiled as `return afterJob(promise, await 0)`. */
export function afterJob<Followed>(promise: Followed, _job: number): Followed {
  return promise;
}

/** `then`, with a function that gives a promise. */
export async function follow<Value, Result>(promise: Promise<Value>, next: (value: Value) => Promise<Result>): Promise<Result> {
  return afterJob(next(await promise), await 0);
}

export async function followVoid<Value>(promise: Promise<Value>, next: (value: Value) => Promise<void>): Promise<void> {
  return afterJob(next(await promise), await 0);
}

/** The same, with a function that takes nothing. */
export async function run<Earlier, Result>(promise: Earlier, next: () => Promise<Result>): Promise<Result> {
  await promise;
  return afterJob(next(), await 0);
}

export async function runVoid<Earlier>(promise: Earlier, next: () => Promise<void>): Promise<void> {
  await promise;
  return afterJob(next(), await 0);
}

/** `finally`, with a function that gives no promise. */
export async function lastly<Value>(promise: Promise<Value>, last: () => void): Promise<Value> {
  try {
    return await promise;
  } finally {
    last();
    await 0;
    await 0;
  }
}

export async function lastlyVoid(promise: Promise<void>, last: () => void): Promise<void> {
  try {
    await promise;
  } finally {
    last();
    await 0;
    await 0;
  }
}
