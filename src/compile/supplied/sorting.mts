// `sort`, as TimSort with V8's parameters. The comparison is then called with the same pairs in the same order as in
// Node, which decides the result when it is inconsistent, as `a > b ? 1 : -1` and a difference with NaN are.

const GALLOP = 7;

/** The first place in `from..to` of which `isPast` holds, searched for by doubling steps from `hint`. */
function gallop(from: number, to: number, hint: number, isPast: (place: number) => boolean): number {
  const isBackward = isPast(hint);
  const most = isBackward ? hint - from + 1 : to - hint;
  let near = 0;
  let far = 1;
  while (far < most && isPast(isBackward ? hint - far : hint + far) === isBackward) {
    near = far;
    far = far * 2 + 1;
  }
  far = Math.min(far, most);
  let low = (isBackward ? hint - far : hint + near) + 1;
  let high = isBackward ? hint - near : hint + far;
  while (low < high) {
    const middle = low + ((high - low) >> 1);
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return high;
}

/** Sorts the numbers of the items, so that it is compiled once for items of every type. */
class Order {
  places: number[] = [];
  /** Where each sorted run starts, and then where the last one ends. */
  #edges: number[] = [0];
  #wins = GALLOP;
  #compare: (a: number, b: number) => number;

  constructor(count: number, compare: (a: number, b: number) => number) {
    this.#compare = compare;
    for (let place = 0; place < count; place++) this.places.push(place);
  }

  #isBefore(a: number, b: number): boolean {
    return this.#compare(a, b) < 0;
  }

  sort(): void {
    const count = this.places.length;
    let shortest = count;
    let rest = 0;
    for (; shortest >= 64; shortest >>= 1) rest |= shortest & 1;
    for (let start = 0; start < count;) {
      const natural = this.#endOfRun(start);
      const end = Math.max(natural, Math.min(count, start + shortest + rest));
      this.#insert(start, natural, end);
      this.#edges.push(end);
      this.#mergeRuns(false);
      start = end;
    }
    this.#mergeRuns(true);
  }

  /** A falling run is turned round. */
  #endOfRun(start: number): number {
    const places = this.places;
    if (start + 1 === places.length) return places.length;
    const falls = this.#isBefore(places[start + 1]!, places[start]!);
    let end = start + 2;
    while (end < places.length && this.#isBefore(places[end]!, places[end - 1]!) === falls) end++;
    for (let step = 0; falls && start + step < end - 1 - step; step++) {
      const kept = places[start + step]!;
      places[start + step] = places[end - 1 - step]!;
      places[end - 1 - step] = kept;
    }
    return end;
  }

  #insert(start: number, sorted: number, end: number): void {
    const places = this.places;
    for (let next = sorted; next < end; next++) {
      const item = places[next]!;
      let low = start;
      let high = next;
      while (low < high) {
        const middle = low + ((high - low) >> 1);
        if (this.#isBefore(item, places[middle]!)) high = middle;
        else low = middle + 1;
      }
      for (let place = next; place > low; place--) places[place] = places[place - 1]!;
      places[low] = item;
    }
  }

  #length(run: number): number {
    return this.#edges[run + 1]! - this.#edges[run]!;
  }

  #isOutgrown(run: number): boolean {
    return run >= 0 && this.#length(run) <= this.#length(run + 1) + this.#length(run + 2);
  }

  #mergeRuns(all: boolean): void {
    while (this.#edges.length > 2) {
      let run = this.#edges.length - 3;
      if (all || this.#isOutgrown(run - 1) || this.#isOutgrown(run - 2)) {
        if (run > 0 && this.#length(run - 1) < this.#length(run + 1)) run--;
      } else if (this.#length(run) > this.#length(run + 1)) {
        return;
      }
      this.#merge(this.#edges[run]!, this.#edges[run + 1]!, this.#edges[run + 2]!);
      this.#edges.splice(run + 1, 1);
    }
  }

  /** Leaves alone what is in place at both ends, and then works from the side of the shorter run. */
  #merge(start: number, middle: number, end: number): void {
    const places = this.places;
    const from = gallop(start, middle, start, (place: number): boolean => this.#isBefore(places[middle]!, places[place]!));
    if (from === middle) return;
    const to = gallop(middle, end, end - 1, (place: number): boolean => !this.#isBefore(places[place]!, places[middle - 1]!));
    if (to === middle) return;
    const left = places.slice(from, middle);
    const right = places.slice(middle, to);
    const merged = left.length <= right.length ? this.#interleave(left, right, false) : this.#interleave(right.reverse(), left.reverse(), true).reverse();
    for (let step = 0; step < merged.length; step++) places[from + step] = merged[step]!;
  }

  /** `long` gives the first item and `short` the last. If `isBackward`, both run from their greatest item. */
  #interleave(short: number[], long: number[], isBackward: boolean): number[] {
    const merged: number[] = [long[0]!];
    let shortAt = 0;
    let longAt = 1;
    const longWins = (inShort: number, inLong: number): boolean => (
      isBackward ? this.#isBefore(short[inShort]!, long[inLong]!) : this.#isBefore(long[inLong]!, short[inShort]!)
    );
    const takeShort = (count: number): boolean => {
      for (let taken = 0; taken < count; taken++) merged.push(short[shortAt++]!);
      return shortAt < short.length - 1;
    };
    const takeLong = (count: number): boolean => {
      for (let taken = 0; taken < count; taken++) merged.push(long[longAt++]!);
      return longAt < long.length;
    };
    // V8 searches a backward run from its far end, which rounds the middle the other way.
    const streak = (at: number, end: number, ends: (place: number) => boolean): number => (
      isBackward ? end - at - gallop(0, end - at, end - at - 1, (place: number): boolean => !ends(end - 1 - place)) : gallop(at, end, at, ends) - at
    );
    /** Takes one stretch from each. Returns the longer one's length, or -1 once a side has run out. */
    const takeStreaks = (): number => {
      const searchShort = (): number => streak(shortAt, short.length, (place: number): boolean => longWins(place, longAt));
      const searchLong = (): number => streak(longAt, long.length, (place: number): boolean => !longWins(shortAt, place));
      const first = isBackward ? searchLong() : searchShort();
      if (!(isBackward ? takeLong(first) && takeShort(1) : takeShort(first) && takeLong(1))) return -1;
      const second = isBackward ? searchShort() : searchLong();
      return (isBackward ? takeShort(second) && takeLong(1) : takeLong(second) && takeShort(1)) ? Math.max(first, second) : -1;
    };

    let goesOn = takeShort(0) && takeLong(0);
    while (goesOn) {
      let wasLong = false;
      for (let row = 0; goesOn && row < this.#wins; row++) {
        const isLong = longWins(shortAt, longAt);
        if (isLong !== wasLong) row = 0;
        wasLong = isLong;
        goesOn = isLong ? takeLong(1) : takeShort(1);
      }
      if (!goesOn) break;
      this.#wins++;
      let longest = GALLOP;
      while (longest >= GALLOP) {
        this.#wins = Math.max(1, this.#wins - 1);
        longest = takeStreaks();
      }
      goesOn = longest >= 0;
      if (goesOn) this.#wins++;
    }
    takeLong(long.length - longAt);
    takeShort(short.length - shortAt);
    return merged;
  }
}

export function toSorted<Item>(items: readonly Item[], compare: (a: Item, b: Item) => number): Item[] {
  const copy = items.slice();
  const order = new Order(copy.length, (a: number, b: number): number => compare(copy[a]!, copy[b]!));
  order.sort();
  const sorted: Item[] = [];
  for (let place = 0; place < copy.length; place++) sorted.push(copy[order.places[place]!]!);
  return sorted;
}

export function sort<Item>(items: Item[], compare: (a: Item, b: Item) => number): Item[] {
  const sorted = toSorted(items, compare);
  for (let place = 0; place < sorted.length; place++) items[place] = sorted[place]!;
  return items;
}
