import type { CallToolResult, Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { type JsonObject, type ToolContext, ToolError, TurnloopError } from 'turnloop/core';
import { configError } from 'turnloop/internal';
import { Connection, type Opening } from './connection.ts';
import { Failure, readFailure } from './failure.ts';
import { httpTransport, httpWire } from './http.ts';
import { MCP_LIMITS } from './limits.ts';
import { isHttp, type McpServerOptions } from './options.ts';
import type { McpToolInfo } from './protocol.ts';
import { Secrets } from './secrets.ts';
import { loadSdk } from './transport.ts';

/** How often a request that changes nothing is tried when its connection goes. */
const ATTEMPTS = 3;

const termsOf = ({ inputSchema, annotations }: McpToolInfo): string => JSON.stringify([inputSchema, annotations]);

export interface Listing {
  connection: Connection;
  tools: McpToolInfo[];
}

/** One server, across all its connections. It decides what may be sent again. */
export class Remote {
  readonly secrets: Secrets;
  readonly #options: McpServerOptions;
  readonly #connections = new Set<Connection>();
  #current: Connection | undefined;
  #opening: Promise<Connection> | undefined;
  /** The transport that was asked for a sign-in. It knows the scope and the metadata that the server named. */
  #challenged: StreamableHTTPClientTransport | undefined;
  #firstOpening: Opening = 'probe';
  #isClosed = false;

  constructor(options: McpServerOptions) {
    this.#options = options;
    this.secrets = new Secrets(options);
  }

  get #label(): string {
    return `The MCP server "${this.#options.name}"`;
  }

  #failed(what: string, { message }: Failure, connection?: Connection): TurnloopError {
    const output = this.secrets.hide(connection?.wire.stderr?.() ?? '').slice(-MCP_LIMITS.quotedLength);
    const evidence = output.trim() ? `\nIts error output ends:\n${this.secrets.quote(output)}` : '';
    const remedy = isHttp(this.#options)
      ? 'Check that it is running at "url"'
      : 'Check "command", "args", "cwd" and "env"';
    const reason = this.secrets.quote(message).replace(/\.$/, '');
    const text = `${this.#label} ${what}: ${reason}.${/\. [A-Z]/.test(reason) ? '' : ` ${remedy}.`}${evidence}`;
    return new TurnloopError('mcp_failed', text);
  }

  #checkOpen(): void {
    if (this.#isClosed)
      throw new TurnloopError('mcp_failed', `${this.#label} was closed. Make a new one with mcpServer().`);
  }

  async #connect(): Promise<Connection> {
    this.#checkOpen();
    if (this.#current?.isUsable) return this.#current;
    return (this.#opening ??= this.#open(this.#firstOpening).finally(() => (this.#opening = undefined)));
  }

  async #open(opening: Opening): Promise<Connection> {
    const options = this.#options;
    const sdk = await loadSdk();
    const wire = isHttp(options)
      ? httpWire(sdk, options, this.secrets)
      : (await import('./stdio.ts')).stdioWire(options);
    this.#checkOpen();
    const connection: Connection = new Connection(sdk, wire, options, opening, () =>
      this.#connections.delete(connection),
    );
    this.#connections.add(connection);
    const failure = await connection.open().then(
      () => undefined,
      (error: unknown) => error as Failure,
    );
    const next = this.#nextOpening(opening, connection, failure);
    if (!failure && !next) {
      // A server that starts slowly would otherwise be started twice at every reconnection.
      if (opening === 'patient') this.#firstOpening = opening;
      return (this.#current = connection);
    }
    await connection.close();
    this.#checkOpen();
    if (next) return this.#open(next);
    this.#firstOpening = 'probe';
    if (failure!.status === 401) this.#challenged = wire.transport as StreamableHTTPClientTransport;
    throw this.#failed('could not be reached', failure!, connection);
  }

  /** The way to try next, if this one has failed or has settled for the older protocol without need. */
  #nextOpening(opening: Opening, connection: Connection, failure: Failure | undefined): Opening | undefined {
    if (opening === 'patient') return undefined;
    if (connection.hasOfferedLate) return 'patient';
    if (!failure) return undefined;
    if (opening === 'handshake') return failure.fate === 'answered' || failure.status === 400 ? 'patient' : undefined;
    // Older servers meet a first request that they do not know by exiting, hanging, or with any status. But a second
    // try must not send the user to a second sign-in.
    const hasAskedUser = failure.status === 401 && isHttp(this.#options) && this.#options.authProvider;
    return connection.hasSentHandshake || hasAskedUser ? undefined : 'handshake';
  }

  /** Repeats work that changes nothing when its connection is lost, or when it gives nothing. */
  async #repeat<T>(
    what: string,
    work: (connection: Connection, isLast: boolean) => Promise<T | undefined>,
  ): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const connection = await this.#connect();
      try {
        const result = await work(connection, attempt === ATTEMPTS);
        if (result !== undefined) return result;
      } catch (error) {
        const failure = error as Failure;
        const mayRecover = failure.fate === 'expired' || failure.fate === 'lost';
        if (mayRecover && attempt < ATTEMPTS) continue;
        throw this.#failed(`could not ${what}`, failure, mayRecover ? connection : undefined);
      }
    }
  }

  /** The current tools. A list that was overtaken by a change is asked for again, and is never kept. */
  list(): Promise<Listing> {
    return this.#repeat('list its tools', async (connection, isLast) => {
      const listing = connection.tools();
      const tools = await listing;
      return isLast || connection.isCurrent(listing) ? { connection, tools } : undefined;
    });
  }

  read<T>(what: string, work: (client: Client, timeout: number) => Promise<T>): Promise<T> {
    return this.#repeat(what, (connection) => connection.use((client) => work(client, connection.timeout)));
  }

  /** Sends a call again only when the server has said that it did nothing. Errors are written for the model. */
  async call(tool: McpToolInfo, args: JsonObject, ctx: ToolContext): Promise<CallToolResult> {
    for (let attempt = 1; ; attempt++) {
      const { connection, tools } = await this.list().catch((cause: unknown) => {
        throw new ToolError(`${this.#label} is not available, so the call did not run.`, { cause });
      });
      // What was approved is the tool as it was listed then, not whatever has its name now.
      const now = tools.find(({ name }) => name === tool.name);
      if (!now || (now !== tool && termsOf(now) !== termsOf(tool))) {
        throw new ToolError(`${this.#label} has ${now ? 'changed' : 'removed'} this tool, so the call did not run.`);
      }
      try {
        return await connection.call(tool, args, ctx);
      } catch (error) {
        ctx.signal.throwIfAborted();
        if ((error as Failure).fate !== 'expired' || attempt === ATTEMPTS)
          throw this.#callFailed(error as Failure, connection);
      }
    }
  }

  #callFailed(failure: Failure, connection: Connection): ToolError {
    if (failure.fate === 'answered') return new ToolError(this.secrets.quote(failure.message));
    const text =
      failure.fate === 'expired' || failure.fate === 'refused'
        ? 'did not accept the call, so it did not run.'
        : 'gave no usable answer. The call may still have taken effect, so check before you try it again.';
    return new ToolError(`${this.#label} ${text}`, { cause: this.#failed('failed in a call', failure, connection) });
  }

  async finishAuth(callback: URLSearchParams): Promise<void> {
    const options = this.#options;
    if (!isHttp(options) || !options.authProvider) throw configError(`${this.#label} has no "authProvider". Add one.`);
    const sdk = await loadSdk();
    const current = this.#current?.isUsable
      ? (this.#current.wire.transport as StreamableHTTPClientTransport)
      : undefined;
    try {
      await (current ?? this.#challenged ?? httpTransport(sdk, options, this.secrets)).finishAuth(callback);
    } catch (error) {
      const { message } = readFailure(sdk, error, false);
      throw this.#failed('could not finish the sign-in', new Failure('refused', `${message}. Start it again`));
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#connections].map((connection) => connection.close()));
  }
}
