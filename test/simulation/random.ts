/** Gives numbers from 0 up to, but not including, 1. */
export type Draw = () => number;

export function seeded(seed: number): Draw {
  let state = Math.imul(seed, 0x85ebca77) ^ 0x5bd1e995;
  return () => {
    let bits = (state = (state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** Every choice in a simulation comes from here, so that a seed names one history. */
export class Random {
  readonly #draw: Draw;

  constructor(draw: Draw) {
    this.#draw = draw;
  }

  chance(probability: number): boolean {
    return this.#draw() < probability;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.#draw() * (most - least + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)]!;
  }
}
