import type { Item } from '../items.ts';
import { toText } from '../output.ts';
import { jsonArguments } from './function.ts';
import type { CallKind } from './kind.ts';

/** What the approver "returns". It is plain text, so that middleware can record it and play it back. */
export const GRANTED = '[Approved. The provider runs this call in the next request.]';

export const isGrant = (item: Item): boolean => item.type === 'mcp_approval_response' && item.approve === true;

/** A grant runs its call each time that it is sent. One whose request has no known outcome must not be sent again. */
export const revokeGrant = (item: Item): Item =>
  isGrant(item)
    ? { ...item, approve: false, reason: 'This call was interrupted. It may or may not have taken effect.' }
    : item;

const grantsUsedBy = (items: readonly Item[]): Set<unknown> =>
  new Set(items.filter((item) => item.type === 'mcp_call').map((item) => item.approval_request_id));

/** A grant that has lost its hosted MCP call looks unused, and the provider would run the call again. */
export function withoutSpentGrants(items: readonly Item[], original: readonly Item[]): Item[] {
  const [spent, shown] = [grantsUsedBy(original), grantsUsedBy(items)];
  return items.filter(
    (item) =>
      item.type !== 'mcp_approval_response' ||
      !spent.has(item.approval_request_id) ||
      shown.has(item.approval_request_id),
  );
}

export const mcpApprovalCalls: CallKind = {
  callType: 'mcp_approval_request',
  pairId: (item) => (item.type === 'mcp_approval_request' ? item.id! : (item.approval_request_id as string)),
  outputType: 'mcp_approval_response',
  target: (call) => ({ name: call.name ?? '', namespace: call.server_label as string }),
  arguments: jsonArguments,
  hasFixedArguments: true,
  answer(call, outcome): Item[] {
    const response = { type: 'mcp_approval_response', approval_request_id: call.id };
    if (outcome.problem === undefined && outcome.value === GRANTED) return [{ ...response, approve: true }];
    return [
      { ...response, approve: false, reason: outcome.problem ?? `Use this result instead: ${toText(outcome.value)}` },
    ];
  },
};
