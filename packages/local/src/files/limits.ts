/** Every bound of the file tools. docs/files.md explains them. */
export const FILE_LIMITS = {
  timeoutMs: 30_000,
  /** Characters in one result. */
  outputLength: 100_000,
  defaultLines: 2_000,
  /** Characters shown of one line by `read`, and by `search`. */
  lineLength: 10_000,
  matchLength: 500,
  /** The largest file that is searched, and how far into a file `read` looks for a line. */
  scannedBytes: 500_000_000,
  mediaBytes: 20_000_000,
  patternLength: 4_096,
  listedFiles: 1_000,
  matches: 200,
  /** The names of all files that `list` chooses from. */
  namesBytes: 100_000_000,
} as const;
