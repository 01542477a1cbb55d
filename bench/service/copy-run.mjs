// Fills a store by saving copies of one run, since making 100,000 runs with a model would take many minutes.
const WRITERS = 32;

/** Copy number n has `${marker}-${n}` wherever the original has `marker`, which is its id. */
export async function copyRun(store, marker, copies) {
  const text = JSON.stringify({ entries: await store.read(marker), summary: await store.get(marker) });
  let made = 0;
  const write = async (_, writer) => {
    const lease = { key: `run:writer-${writer}`, owner: 'bench', ms: 60_000 };
    await store.acquire(lease);
    while (made < copies) {
      const status = await store.append(lease, {
        position: 0,
        ...JSON.parse(text.replaceAll(marker, `${marker}-${++made}`)),
      });
      if (status !== 'held') throw new Error(`A copy was not saved: ${status}.`);
    }
    await store.release(lease);
  };
  await Promise.all(Array.from({ length: WRITERS }, write));
}
