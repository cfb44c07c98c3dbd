// Chains of jobs, each of which queues the next. Arguments: JOB COUNT CHAINS

const count = Number(process.argv[3]);
let left = count;
let running = Number(process.argv[4]);
let began = 0;

function done(): void {
  if (--running === 0) console.log(((performance.now() - began) * 1e6) / count);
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
  const job = process.argv[2];
  began = performance.now();
  for (let chains = running; chains > 0; chains--) {
    if (job === "tick") tick();
    else if (job === "immediate") immediate();
    else void awaits();
  }
}
