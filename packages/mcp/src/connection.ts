import type { CallToolResult, Client, ElicitRequestFormParams, Tool } from '@modelcontextprotocol/client';
import pTimeout from 'p-timeout';
import type { JsonObject, ToolContext } from 'turnloop/core';
import { Failure, readFailure } from './failure.ts';
import { LONGEST_WAIT_MS, MCP_LIMITS } from './limits.ts';
import { listTools } from './listing.ts';
import { ExactResults } from './numbers.ts';
import { isHttp, type McpServerOptions } from './options.ts';
import type { McpToolInfo } from './protocol.ts';
import type { Sdk, Wire } from './transport.ts';

const CLIENT = { name: 'turnloop', version: '0.2.0' };
const CONNECT_TIMEOUT_MS = 60_000;
const REFRESH_MS = 60_000;
/** How long a process gets to say that it speaks the current protocol. Some older servers never answer the question. */
const PROCESS_PROBE_MS = 2_000;

/**
 * How a connection finds its protocol.
 * - `probe`: asks for the current one, and makes the 2025 handshake after a refusal or a short silence.
 * - `handshake`: does not ask, for a server that the question has upset.
 * - `patient`: asks and waits, for a server that has shown that it speaks the current one.
 */
export type Opening = 'probe' | 'handshake' | 'patient';

/** One process or HTTP session. Its tool list lives and dies with it, so a list can never outlast its server. */
export class Connection {
  readonly client: Client;
  readonly wire: Wire;
  /** The wait for anything but a tool call. */
  readonly timeout: number;
  /** False once new requests must go to another connection. */
  isUsable = true;
  /** Whether the 2025 handshake was sent. */
  hasSentHandshake = false;
  /** Whether the server offered the current protocol when the wait for that was over, as one that starts slowly does. */
  hasOfferedLate = false;
  readonly #sdk: Sdk;
  readonly #refreshMs: number;
  readonly #progress = new Map<unknown, (data: unknown) => void>();
  #listing: Promise<McpToolInfo[]> | undefined;
  #listedAt = Infinity;
  #busy = 0;
  #closing: Promise<void> | undefined;
  readonly #onEnded: () => void;

  constructor(sdk: Sdk, wire: Wire, options: McpServerOptions, opening: Opening, onEnded: () => void) {
    const { onElicitation, connectTimeoutMs = CONNECT_TIMEOUT_MS, refreshMs = REFRESH_MS } = options;
    this.#sdk = sdk;
    this.wire = wire;
    this.timeout = Math.min(connectTimeoutMs, LONGEST_WAIT_MS);
    this.#refreshMs = refreshMs;
    this.#onEnded = onEnded;
    const probeMs = Math.min(this.timeout / 4, isHttp(options) ? Infinity : PROCESS_PROBE_MS);
    const forgetTools = (): void => (this.#listing = undefined);
    const client = (this.client = new sdk.Client(CLIENT, {
      capabilities: onElicitation ? { elicitation: { form: { applyDefaults: true } } } : {},
      versionNegotiation: {
        mode: opening === 'handshake' ? 'legacy' : 'auto',
        probe: opening === 'probe' ? { timeoutMs: probeMs } : {},
      },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: forgetTools } },
      listMaxPages: MCP_LIMITS.pages,
      logger: {},
    }));
    this.#watch(wire);
    // Some servers announce changes without having said that they would.
    client.setNotificationHandler('notifications/tools/list_changed', forgetTools);
    // A broken stream may have swallowed such an announcement.
    wire.transport.onerror = forgetTools;
    client.onclose = () => this.#retire();
    // The client's own `onprogress` drops a report that arrives together with the result.
    client.setNotificationHandler('notifications/progress', ({ params: { progressToken, progress, total, message } }) =>
      this.#progress.get(progressToken)?.({ progress, total, message }),
    );
    if (!onElicitation) return;
    client.setRequestHandler('elicitation/create', async ({ params }, { mcpReq }) => {
      const answer = await onElicitation(params as ElicitRequestFormParams, { signal: mcpReq.signal });
      return answer.action === 'accept' ? { ...answer, content: { ...answer.content } } : { action: answer.action };
    });
  }

  /** The client keeps a handler that a transport already has, and calls it before its own. */
  #watch(wire: Wire): void {
    const { transport } = wire;
    const exact = new ExactResults();
    wire.onText = (text) => exact.read(text);
    transport.onmessage = (message) => {
      exact.restore(message);
      if ('result' in message && Array.isArray(message.result.supportedVersions)) this.hasOfferedLate = true;
    };
    const send = transport.send.bind(transport);
    transport.send = (message, options) => {
      if ('method' in message && message.method === 'initialize') this.hasSentHandshake = true;
      return send(message, options);
    };
  }

  open(): Promise<void> {
    // The client's timeout covers its requests, but not the notification that ends the handshake.
    const message = new Failure('timed_out', `it did not answer within ${this.timeout} ms`);
    return this.use((client) =>
      pTimeout(client.connect(this.wire.transport, { timeout: LONGEST_WAIT_MS }), {
        milliseconds: this.timeout,
        message,
      }),
    );
  }

  /** Runs requests, and throws only a `Failure`. */
  async use<T>(work: (client: Client) => Promise<T>): Promise<T> {
    if (!this.isUsable) throw new Failure('expired', 'the connection closed');
    this.#busy++;
    try {
      return await work(this.client);
    } catch (error) {
      const failure = readFailure(this.#sdk, error, this.wire.transport.sessionId !== undefined);
      if (failure.fate === 'expired') this.isUsable = false;
      throw failure;
    } finally {
      this.#busy--;
      if (!this.isUsable) this.#retire();
    }
  }

  /** Requests under way get their own answers first. Closing now would leave it unknown whether they ran. */
  #retire(): void {
    this.isUsable = false;
    if (this.#busy === 0) void this.close();
  }

  /** The same promise for as long as the list is taken to be current. */
  tools(): Promise<McpToolInfo[]> {
    if (this.#listing && performance.now() - this.#listedAt < this.#refreshMs) return this.#listing;
    const listing = (this.#listing = this.use((client) => listTools(client, this.timeout)));
    this.#listedAt = Infinity;
    listing.then(
      () => this.isCurrent(listing) && (this.#listedAt = performance.now()),
      () => this.isCurrent(listing) && (this.#listing = undefined),
    );
    return listing;
  }

  isCurrent(listing: Promise<McpToolInfo[]>): boolean {
    return this.isUsable && listing === this.#listing;
  }

  async call({ name, inputSchema }: McpToolInfo, args: JsonObject, ctx: ToolContext): Promise<CallToolResult> {
    const params = { name, arguments: args, _meta: { progressToken: ctx.callId } };
    // The pipeline times the call. The definition has no output schema, since a result that strays from it is still
    // the only word on a call that has happened.
    const options = { signal: ctx.signal, timeout: LONGEST_WAIT_MS, toolDefinition: { name, inputSchema } as Tool };
    this.#progress.set(ctx.callId, ctx.progress);
    try {
      return await this.use((client) => client.callTool(params, options));
    } catch (error) {
      // The tool may be gone.
      this.#listing = undefined;
      throw error;
    } finally {
      this.#progress.delete(ctx.callId);
    }
  }

  close(): Promise<void> {
    this.isUsable = false;
    // A tick later, since closing calls back here.
    return (this.#closing ??= Promise.resolve()
      .then(() => this.wire.close())
      .finally(this.#onEnded));
  }
}
