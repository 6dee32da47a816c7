/** Counts request ids in lanes, as service.proto describes. */
export class Lanes {
  readonly #free: { name: string; batch: number }[] = [];

  /** Gives `call` the ids of one batch. It must end only after all of its retries. */
  async withIds<Result>(call: (nextId: () => string) => Promise<Result>): Promise<Result> {
    const lane = this.#free.pop() ?? { name: randomName(), batch: 0 };
    const prefix = `~${lane.name}.${++lane.batch}.`;
    let count = 0;
    try {
      return await call(() => prefix + count++);
    } finally {
      this.#free.push(lane);
    }
  }
}

// Drawn only when it is needed, since Cloudflare Workers have no randomness at start-up.
function randomName(): string {
  // A page that came over plain HTTP has no `crypto.randomUUID`.
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
