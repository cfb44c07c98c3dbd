// Each chain in TypeScript that scriptc compiles. Arguments: OPERATION COUNT

let left = Number(process.argv[3]);
let began = 0;

function done(): void {
  console.log(((performance.now() - began) * 1e6) / Number(process.argv[3]));
}

function tick(): void {
  if (left-- > 0) process.nextTick(tick);
  else done();
}

function immediate(): void {
  if (left-- > 0) setImmediate(immediate);
  else done();
}

async function awaits(): Promise<void> {
  while (left-- > 0) await Promise.resolve(0);
  done();
}

export function start(): void {
  const operation = process.argv[2];
  began = performance.now();
  if (operation === "tick") tick();
  else if (operation === "immediate") immediate();
  else if (operation === "await") void awaits();
}
