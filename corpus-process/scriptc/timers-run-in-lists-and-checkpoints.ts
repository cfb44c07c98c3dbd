// Overdue timers run one delay at a time, with ticks and then jobs after each.
process.exitCode = 0;
function spin(ms: number): void { const end = Date.now() + ms; while (Date.now() < end) {} }
function timer(name: string, delay: number): void {
  setTimeout(() => {
    console.log(name);
    queueMicrotask(() => { console.log(name, "job"); });
    process.nextTick(() => { console.log(name, "tick"); });
  }, delay);
}
timer("a", 100);
timer("b", 150);
spin(100);
timer("c", 100);
spin(150);
