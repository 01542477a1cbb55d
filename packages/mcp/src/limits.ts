/** Every bound on what a server sends. docs/mcp.md explains them. */
export const MCP_LIMITS = {
  pages: 1_000,
  tools: 20_000,
  resources: 1_000_000,
  messageBytes: 100_000_000,
  /** How much of a server's own words, or of its error output, goes into an error. */
  quotedLength: 2_000,
} as const;

/** The longest wait that a timer can hold. */
export const LONGEST_WAIT_MS = 2 ** 31 - 1;
