import { configError } from '../../util/errors.ts';
import { isObject, type JsonObject, toJson } from '../../util/json.ts';
import { checkOptions, is, rule, type Rules } from '../../util/options.ts';
import { GRANTED, isGrant } from '../../wire/kinds/mcp-approval.ts';
import { type ApprovalCallback, checkName, type HostedTool, type LocalTool } from '../tool.ts';

/** OpenAI's connectors. They are deprecated for models released after 2026-09-01: give those a server's `url`. */
export const Connector = {
  Dropbox: 'connector_dropbox',
  Gmail: 'connector_gmail',
  GoogleCalendar: 'connector_googlecalendar',
  GoogleDrive: 'connector_googledrive',
  MicrosoftTeams: 'connector_microsoftteams',
  OutlookCalendar: 'connector_outlookcalendar',
  OutlookEmail: 'connector_outlookemail',
  SharePoint: 'connector_sharepoint',
} as const;
export type Connector = (typeof Connector)[keyof typeof Connector];

/** Some of a server's tools: those with these names, or those that the server marks read-only. */
export type McpToolFilter = readonly string[] | { toolNames?: readonly string[]; readOnly?: boolean };

export interface HostedMcpOptions<Context = unknown> {
  /** The server's name for the model, and the `namespace` of its interruptions. */
  label: string;
  url?: string;
  connector?: Connector;
  description?: string;
  /** An OAuth access token. Like `headers`, it is sent with each request and never saved. */
  authorization?: string;
  headers?: Record<string, string>;
  allowedTools?: McpToolFilter;
  deferLoading?: boolean;
  /** Default `'always'`. */
  requireApproval?: 'always' | 'never' | { always?: McpToolFilter; never?: McpToolFilter };
  onApproval?: ApprovalCallback<Context>;
  approvalTtlMs?: number;
}

interface WireFilter {
  tool_names: readonly string[] | undefined;
  read_only: boolean | undefined;
}

const isLine = (value: unknown): boolean => typeof value === 'string' && !/[\r\n]/.test(value.trim());

const RULES: Rules<HostedMcpOptions> = {
  label: is.text,
  url: rule('an http or https URL', (url) => typeof url === 'string' && /^https?:\/\//i.test(url) && URL.canParse(url)),
  connector: is.oneOf(...Object.values(Connector)),
  description: is.string,
  authorization: rule('one line of text', (token) => isLine(token) && (token as string).trim() !== ''),
  headers: rule('an object of single-line strings', (it) => isObject(it) && Object.values(it).every(isLine)),
  allowedTools: is.anything,
  deferLoading: is.boolean,
  requireApproval: rule(
    '"always", "never" or {always, never}',
    (it) => isObject(it) || it === 'always' || it === 'never',
  ),
  onApproval: is.function,
  approvalTtlMs: is.positive,
};

/** Nothing, for a filter that names no tool: the provider might take an empty one to mean them all. */
function wireFilter(where: string, filter: McpToolFilter | undefined): WireFilter | undefined {
  if (filter === undefined) return undefined;
  if (!Array.isArray(filter) && !isObject(filter)) {
    throw configError(`hostedMcpTool: "${where}" must be an array of tool names, or {toolNames, readOnly}.`);
  }
  const named = (Array.isArray(filter) ? { toolNames: filter } : filter) as Exclude<McpToolFilter, readonly string[]>;
  const rules = { toolNames: is.strings, readOnly: is.boolean };
  const { toolNames, readOnly } = checkOptions(`The ${where} of hostedMcpTool`, named, rules);
  const isEmpty = toolNames ? toolNames.length === 0 : readOnly === undefined;
  return isEmpty ? undefined : { tool_names: toolNames, read_only: readOnly };
}

function wireAllowed(filter: McpToolFilter | undefined): unknown {
  const allowed = wireFilter('allowedTools', filter);
  if (filter && !allowed) throw configError('hostedMcpTool: "allowedTools" allows no tool. Name one, or leave it out.');
  return Array.isArray(filter) ? filter : allowed;
}

function wirePolicy(policy: HostedMcpOptions['requireApproval'] = 'always'): string | JsonObject {
  if (typeof policy === 'string') return policy;
  checkOptions('The requireApproval of hostedMcpTool', policy, { always: is.anything, never: is.anything });
  const always = wireFilter('requireApproval.always', policy.always);
  const never = wireFilter('requireApproval.never', policy.never);
  const asked = new Set(always?.tool_names);
  const both = never?.tool_names?.find((name) => asked.has(name));
  if (both) throw configError(`hostedMcpTool: requireApproval has "${both}" under "always" and "never". Keep one.`);
  return always || never ? { always, never } : 'always';
}

/** A remote MCP server, or a connector, that the provider calls. */
export function hostedMcpTool<Context = unknown>(config: HostedMcpOptions<Context>): HostedTool<Context> {
  const options = checkOptions('hostedMcpTool', config as HostedMcpOptions, RULES, ['label']);
  const { label, headers, deferLoading, onApproval, approvalTtlMs } = options;
  checkName(label, 'MCP server', 64);
  if (!options.url === !options.connector) {
    throw configError(`MCP server "${label}" needs either "url" or "connector", and not both.`);
  }
  const policy = wirePolicy(options.requireApproval);
  const definition = toJson({
    type: 'mcp',
    server_label: label,
    server_url: options.url?.trim(),
    connector_id: options.connector,
    server_description: options.description,
    authorization: options.authorization?.trim(),
    headers: headers && Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, value.trim()])),
    allowed_tools: wireAllowed(options.allowedTools),
    defer_loading: deferLoading || undefined,
    require_approval: policy,
  });
  const host = options.connector ?? new URL(options.url!).host;
  const approver: LocalTool = {
    kind: 'local',
    callType: 'mcp_approval_request',
    name: label,
    namespace: label,
    description: '',
    // Granting has no effect by itself: the request that carries the grant does.
    options: { needsApproval: true, onApproval, approvalTtlMs, sideEffects: 'idempotent' },
    definition: () => ({ type: 'mcp', host }),
    parse: (json) => ({ json, value: json }),
    run: () => GRANTED,
  };
  return {
    kind: 'hosted',
    name: label,
    deferLoading,
    approver,
    mayAct: (newItems) => policy !== 'always' || newItems.some(isGrant),
    definition: () => definition,
  };
}
