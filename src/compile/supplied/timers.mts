// Timers as objects, for a program that calls `refresh` or `hasRef`. scriptc's are numbers, so nothing would
// say for how long one that has ended must be kept.

export class Timeout {
  #callback: () => void;
  #delay: number;
  #repeats: boolean;
  #holds = true;
  #isCleared = false;
  /** scriptc's timer, until that ends. */
  #running: NodeJS.Timeout | undefined = undefined;

  constructor(callback: () => void, delay: number, repeats: boolean) {
    this.#callback = callback;
    this.#delay = delay;
    this.#repeats = repeats;
    this.refresh();
  }

  refresh(): Timeout {
    if (this.#isCleared) return this;
    const running = this.#running;
    if (running !== undefined) running.refresh();
    else this.#start();
    return this;
  }

  #start(): void {
    const fire = (): void => {
      if (!this.#repeats) this.#running = undefined;
      const callback = this.#callback;
      callback();
    };
    const running = this.#repeats ? setInterval(fire, this.#delay) : setTimeout(fire, this.#delay);
    if (!this.#holds) running.unref();
    this.#running = running;
  }

  ref(): Timeout {
    this.#holds = true;
    const running = this.#running;
    if (running !== undefined) running.ref();
    return this;
  }

  unref(): Timeout {
    this.#holds = false;
    const running = this.#running;
    if (running !== undefined) running.unref();
    return this;
  }

  hasRef(): boolean {
    return this.#holds;
  }

  close(): Timeout {
    const running = this.#running;
    if (running !== undefined) clearTimeout(running.ref());
    this.#running = undefined;
    this.#isCleared = true;
    this.#callback = () => {};
    return this;
  }
}

export function timeout(callback: () => void, delay: number = 1): Timeout { return new Timeout(callback, delay, false); }
export function interval(callback: () => void, delay: number = 1): Timeout { return new Timeout(callback, delay, true); }

export function clear(timer: Timeout | undefined | null): void {
  if (timer !== undefined && timer !== null) timer.close();
}
