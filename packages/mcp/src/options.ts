import type { JsonObject, MaybePromise, ToolContext, ToolOptions } from 'turnloop/core';
import { checkOptions, configError, is, isObject, rule, type Rules, TOOL_RULES } from 'turnloop/internal';
import type { AuthProvider, McpForm, McpFormAnswer, McpToolInfo } from './protocol.ts';

/** The usual tool options, for all of a server's tools or for one. */
export interface McpToolOptions<Context = unknown> extends Omit<ToolOptions<JsonObject, Context>, 'needsApproval'> {
  deferLoading?: boolean;
  /** By default, every tool that is not marked read-only asks. */
  needsApproval?: boolean | ((args: JsonObject, ctx: ToolContext<Context>, tool: McpToolInfo) => MaybePromise<boolean>);
}

export interface McpOptions<Context> extends McpToolOptions<Context> {
  /** Names the server in errors, and is the namespace of its tools. */
  name: string;
  /** A namespace other than `name`. */
  namespace?: string;
  /** What the server is for. By default, its own description or the names of its tools. */
  description?: string;
  /** The tools to offer, by the server's own names or by a test. */
  filter?: readonly string[] | ((tool: McpToolInfo) => MaybePromise<boolean>);
  /** Options for one tool, which win over the server's. */
  toolOptions?: (tool: McpToolInfo) => McpToolOptions<Context> | undefined;
  /** Adds `list_resources` and `read_resource`, if the server has resources. */
  resources?: boolean;
  /** Answers a form that the server shows during a call. Without it, the server is told that there are no forms. */
  onElicitation?: (form: McpForm, ctx: { signal: AbortSignal }) => MaybePromise<McpFormAnswer>;
  /** How long to wait for the connection, and for each page of a list. Default 60,000. */
  connectTimeoutMs?: number;
  /** How long a tool list is used when the server announces no change. Default 60,000. */
  refreshMs?: number;
}

/** A server that runs as a child process. */
export interface McpStdioOptions<Context = unknown> extends McpOptions<Context> {
  command: string;
  args?: readonly string[];
  /** Added to `PATH`, `HOME` and a few more. The rest of this process's environment is not passed on. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Gets the server's error output, as it is. */
  onStderr?: (text: string) => void;
}

/** A server on streamable HTTP. */
export interface McpHttpOptions<Context = unknown> extends McpOptions<Context> {
  url: string | URL;
  headers?: Record<string, string>;
  /** An OAuth provider or a source of bearer tokens, as `@modelcontextprotocol/client` defines them. */
  authProvider?: AuthProvider;
}

export type McpServerOptions<Context = unknown> = McpStdioOptions<Context> | McpHttpOptions<Context>;

export const MCP_TOOL_RULES: Rules<McpToolOptions> = { ...TOOL_RULES, deferLoading: is.boolean };

const isName = rule('1 to 64 letters, digits, _ or -', (it) => typeof it === 'string' && /^[\w-]{1,64}$/.test(it));
const isWebUrl = (url: unknown): boolean =>
  URL.canParse(String(url)) && /^https?:$/.test(new URL(String(url)).protocol);
const isHeader = ([name, value]: [string, unknown]): boolean =>
  /^[\w!#$%&'*+.^`|~-]+$/.test(name) && typeof value === 'string' && /^[\t\x20-\x7e\x80-\xff]*$/.test(value.trim());

const COMMON_RULES: Rules<McpOptions<unknown>> = {
  name: isName,
  namespace: isName,
  description: is.text,
  filter: rule('an array of names or a function', (it) => typeof it === 'function' || is.strings(it)),
  toolOptions: is.function,
  resources: is.boolean,
  onElicitation: is.function,
  connectTimeoutMs: is.positive,
  refreshMs: is.positive,
  ...MCP_TOOL_RULES,
};
const STDIO_RULES: Rules<McpStdioOptions> = {
  command: is.text,
  args: is.strings,
  env: rule('an object of strings', (it) => isObject(it) && is.strings(Object.values(it).map((value) => value ?? ''))),
  cwd: is.text,
  onStderr: is.function,
  ...COMMON_RULES,
};
const HTTP_RULES: Rules<McpHttpOptions> = {
  url: rule('an http or https URL', isWebUrl),
  headers: rule(
    'an object of header names and one-line strings',
    (it) => isObject(it) && Object.entries(it).every(isHeader),
  ),
  authProvider: is.object,
  ...COMMON_RULES,
};

export const isHttp = (options: McpServerOptions): options is McpHttpOptions => 'url' in options;

export function checkServerOptions(options: McpServerOptions): void {
  if (!isObject(options) || 'url' in options === 'command' in options) {
    throw configError(
      'mcpServer takes {name, command, args} or {name, url, headers}. Give exactly one of "command" and "url".',
    );
  }
  if (isHttp(options)) checkOptions('mcpServer', options, HTTP_RULES, ['name', 'url']);
  else checkOptions('mcpServer', options, STDIO_RULES, ['name', 'command']);
}
