// A list of listeners, for the events that we supply.

export class Event<Value> {
  listeners: ((value: Value) => void)[] = [];
  /** Those of them that are called only once. */
  fleeting: ((value: Value) => void)[] = [];
  hasStarted = false;

  /** Says whether it is the first ever. */
  add(listener: (value: Value) => void, once: boolean): boolean {
    this.listeners.push(listener);
    if (once) this.fleeting.push(listener);
    const isFirst = !this.hasStarted;
    this.hasStarted = true;
    return isFirst;
  }

  remove(listener: (value: Value) => void): void {
    if (this.fleeting.includes(listener)) this.fleeting.splice(this.fleeting.indexOf(listener), 1);
    if (this.listeners.includes(listener)) this.listeners.splice(this.listeners.indexOf(listener), 1);
  }

  /** Says whether there was a listener. */
  emit(value: Value): boolean {
    const heard = this.listeners.slice();
    for (const listener of heard) {
      if (this.fleeting.includes(listener)) this.remove(listener);
      listener(value);
    }
    return heard.length > 0;
  }
}
