/** Warms up, has `work` do as many operations as the first argument says, and prints the nanoseconds of one. */
export function measure(work: (count: number) => void): void {
  const count = Number(process.argv[2]);
  work(Math.ceil(count / 4));
  const began = performance.now();
  work(count);
  console.log(((performance.now() - began) * 1e6) / count);
}
