/** Every bound that the core puts on its inputs. Lengths are in characters. docs/limits.md explains them. */
export const LIMITS = {
  argumentsLength: 10_000_000,
  /** In one call's arguments, or one structured answer. */
  jsonValues: 200_000,
  jsonDepth: 100,
  schemaDepth: 100,
  schemaNodes: 100_000,
  /** Just under the 10,485,760 that the Responses API accepts, which leaves room for our own notes. */
  toolOutputLength: 10_000_000,
  mediaLength: 70_000_000,
  callsPerResponse: 1_000,
  stateLength: 500_000_000,
  idLength: 200,
  agentDepth: 16,
  unreadEvents: 100_000,
  rememberedResumes: 10_000,
  pageSize: 1_000,
  /** A longer batch of entries is saved in several appends. */
  batchLength: 16_000_000,
  /** Of all the histories that one runner keeps in memory between messages. */
  recentSessionsLength: 8_000_000,
  messageLength: 30_000_000,
  /** Of a message's agent and metadata together. */
  labelsLength: 100_000,
  signalLength: 1_000_000,
  /** Of unread messages in a session, and of unused signals. */
  inboxLength: 1_000,
  stepsPerRun: 100_000,
  stepNameLength: 1_000,
  cronLength: 200,
} as const;
