class Watchdog {
  timer: NodeJS.Timeout | null = null;
  barks = 0;
}

const dog = new Watchdog();
const cleared: ReturnType<typeof setTimeout> = setTimeout(() => { console.log("never"); }, 1);
clearTimeout(cleared);
cleared.refresh();
dog.timer = setTimeout(() => { console.log("bark", ++dog.barks); }, 1).unref();
await new Promise<void>((resolve) => { setTimeout(resolve, 20); });
console.log(dog.timer.hasRef(), cleared.hasRef(), dog.timer.ref().refresh().hasRef());
let ticks = 0;
const ticker = setInterval(() => { if (++ticks === 3) clearInterval(ticker); }, 1);
process.on("exit", () => { console.log(dog.barks, ticks); });
