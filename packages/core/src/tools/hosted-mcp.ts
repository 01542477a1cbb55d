import { configError } from '../errors.ts';
import type { Item } from '../items.ts';
import { isObject, type JsonObject } from '../json.ts';
import { checkOptions, is, rule, type Rules } from '../options.ts';
import type { CallKind } from './call-kind.ts';
import { jsonArguments } from './function.ts';
import { toText } from './output.ts';
import { type ApprovalCallback, checkName, type HostedTool, type LocalTool } from './tool.ts';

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

export type McpToolFilter = readonly string[] | { toolNames?: readonly string[]; readOnly?: boolean };

export interface HostedMcpOptions<Context = unknown> {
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

const RULES: Rules<HostedMcpOptions> = {
  label: is.text,
  url: rule('an http or https URL', (url) => typeof url === 'string' && /^https?:/.test(url) && URL.canParse(url)),
  connector: is.oneOf(...Object.values(Connector)),
  description: is.string,
  authorization: is.text,
  headers: is.object,
  allowedTools: is.anything,
  deferLoading: is.boolean,
  requireApproval: rule(
    '"always", "never" or {always, never}',
    (it) => isObject(it) || it === 'always' || it === 'never',
  ),
  onApproval: is.function,
  approvalTtlMs: is.positive,
};

function wireFilter(filter: McpToolFilter | undefined): JsonObject | undefined {
  if (filter === undefined) return undefined;
  const named = (Array.isArray(filter) ? { toolNames: filter } : filter) as Exclude<McpToolFilter, readonly string[]>;
  checkOptions('A tool filter of hostedMcpTool', named, { toolNames: is.strings, readOnly: is.boolean });
  return { tool_names: named.toolNames, read_only: named.readOnly };
}

/** A remote MCP server, or a connector, that the provider calls. */
export function hostedMcpTool<Context = unknown>(config: HostedMcpOptions<Context>): HostedTool<Context> {
  const options = checkOptions('hostedMcpTool', config as HostedMcpOptions, RULES, ['label']);
  const { label, allowedTools, deferLoading, requireApproval: policy = 'always', onApproval, approvalTtlMs } = options;
  checkName(label, 'MCP server', 64);
  if (!options.url === !options.connector)
    throw configError(`MCP server "${label}" needs either "url" or "connector".`);
  if (typeof policy === 'object') checkOptions('requireApproval', policy, { always: is.anything, never: is.anything });
  const allowed = wireFilter(allowedTools);
  const definition = {
    type: 'mcp',
    server_label: label,
    server_url: options.url,
    connector_id: options.connector,
    server_description: options.description,
    authorization: options.authorization,
    headers: options.headers,
    allowed_tools: Array.isArray(allowedTools) ? allowedTools : allowed,
    defer_loading: deferLoading || undefined,
    require_approval:
      typeof policy === 'string' ? policy : { always: wireFilter(policy.always), never: wireFilter(policy.never) },
  };
  const approver: LocalTool = {
    kind: 'local',
    callType: 'mcp_approval_request',
    name: label,
    namespace: label,
    description: '',
    // Granting has no effect by itself: the request that carries the grant does.
    options: { needsApproval: true, onApproval, approvalTtlMs, sideEffects: 'idempotent' },
    definition: () => ({ type: 'mcp', host: options.connector ?? new URL(options.url!).host }),
    parse: (json) => ({ json, value: json }),
    run: () => GRANTED,
  };
  return {
    kind: 'hosted',
    name: label,
    deferLoading,
    approver,
    mayAct: (newItems) =>
      policy !== 'always' || newItems.some((it) => it.type === 'mcp_approval_response' && it.approve),
    definition: () => definition,
  };
}

const GRANTED = Symbol('granted');

export const mcpApprovalCalls: CallKind = {
  outputType: 'mcp_approval_response',
  target: (call) => ({ name: call.name ?? '', namespace: call.server_label as string }),
  arguments: jsonArguments,
  answer(call, outcome): Item[] {
    const response = { type: 'mcp_approval_response', approval_request_id: call.id };
    if (outcome.problem === undefined && outcome.value === GRANTED) return [{ ...response, approve: true }];
    return [
      { ...response, approve: false, reason: outcome.problem ?? `Use this result instead: ${toText(outcome.value)}` },
    ];
  },
};
