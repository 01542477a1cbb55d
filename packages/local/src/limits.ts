/** Every bound that the local tools put on their inputs. docs/limits.md explains them. */
export const LIMITS = {
  commandsPerCall: 100,
  /** Linux takes at most 128 KiB in one argument. */
  commandBytes: 130_000,
  commandDepth: 16,
  fileBytes: 50_000_000,
  fileLines: 2_000_000,
  diffLines: 500_000,
  previewLength: 100_000,
  inputEntries: 10_000,
} as const;
