export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Gives `size(full, small)`, which picks the second for a smoke run. */
export const sizer = (smoke) => (full, small) => (smoke ? small : full);

/**
 * Samples the contestants in rotating order, `repeatsOf(name)` times each. Gives `{name, samples, medians}` for each,
 * or `{name, error}` for one that failed a sample.
 */
export async function measure(sample, names, repeatsOf) {
  const rows = names.map((name) => ({ name, samples: [] }));
  for (let repeat = 0; repeat < Math.max(...names.map(repeatsOf)); repeat++) {
    for (let i = 0; i < rows.length; i++) {
      const row = rows[(i + repeat) % rows.length];
      if (row.error || repeat >= repeatsOf(row.name)) continue;
      try {
        row.samples.push(await sample(row.name));
      } catch (error) {
        row.error = error.message;
      }
    }
  }
  return rows.map(({ name, error, samples }) => {
    if (error) return { name, error };
    const medians = Object.keys(samples[0]).map((key) => [key, median(samples.map((it) => it[key]))]);
    return { name, samples, medians: Object.fromEntries(medians) };
  });
}
