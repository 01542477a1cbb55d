// The first stage of the pipeline: which tool a call is for.
import { TurnloopError } from '../errors.ts';
import { type Call, usesServerState } from '../journal/view.ts';
import { keyOfCall, kindOf } from '../tools/calls.ts';
import { queryOf } from '../tools/search.ts';
import { type LocalTool, qualifiedName } from '../tools/tool.ts';
import type { Frame } from './frame.ts';

export const nameOfCall = (call: Call): string => qualifiedName(kindOf(call.item).target(call.item));

/** A call as interruptions and lifecycle events name it. */
export function identityOf({ id, item }: Call): { callId: string; toolName: string; namespace: string | undefined } {
  const { name, namespace } = kindOf(item).target(item);
  return { callId: id, toolName: name, namespace };
}

/** A tool that a registry supplied in an earlier execution. The same query finds it again. */
async function rediscover(frame: Frame, call: Call, key: string): Promise<LocalTool | undefined> {
  const { discovered } = frame;
  const catalog = frame.catalog!;
  if (!call.loaded || !catalog.search?.hasOwnSearch) return undefined;
  await frame.ask('The tool search', () => catalog.load(queryOf(call.loaded!.search), frame.ctx, discovered));
  return discovered.get(key);
}

function explainUnknown(frame: Frame, call: Call): string {
  const { tools, search, names } = frame.catalog!;
  const name = nameOfCall(call);
  if (frame.catalog!.find(`#${name}`))
    return `The arguments for "${name}" are not valid JSON that fits its schema. Correct them and call it again.`;
  const namesakes = names.filter((_, index) => tools[index]!.name === call.item.name);
  if (namesakes.length > 0) return `There is no tool "${name}". Did you mean ${namesakes.slice(0, 5).join(' or ')}?`;
  const callable = names.filter((_, index) => !tools[index]!.deferLoading);
  const list = callable.length > 0 && callable.length <= 30 ? ` The tools are: ${callable.join(', ')}.` : '';
  return `There is no tool "${name}".${list}${search ? ' Use tool search to find others.' : ''}`;
}

/** The tool, or what to tell the model instead. A call that a person has seen, or that has started, needs its tool. */
export async function resolve(frame: Frame, call: Call): Promise<LocalTool | string> {
  const { item } = call;
  const key = keyOfCall(item);
  const tool = frame.catalog!.find(key) ?? frame.discovered.get(key) ?? (await rediscover(frame, call, key));
  if (!tool && call.phase === 'proposed') return explainUnknown(frame, call);
  const name = nameOfCall(call);
  if (!tool) {
    throw new TurnloopError(
      'tool_missing',
      `The run is waiting on the tool "${name}", which agent "${frame.agent.name}" no longer has. ` +
        `Put it back, give its successor formerNames: ['${name}'], or reject the call.`,
    );
  }
  if (call.attempts > 0) return tool;
  if (!frame.catalog!.isEnabled(tool)) return `The tool "${name}" is not available now.`;
  if (tool.callType !== item.type)
    return `The arguments for "${name}" are not in the form that it takes. Correct them and call it again.`;
  if (call.phase !== 'proposed') return tool;
  // What an earlier run loaded into a history on the server is not in this journal.
  const isLoadUnseen = usesServerState(frame.run.view, frame.thread);
  const needsLoading = (tool.deferLoading && !isLoadUnseen) || !frame.catalog!.find(key);
  if (needsLoading && !call.loaded)
    return `The tool "${name}" is not loaded. Find it with tool search first, then call it.`;
  const caller = (item.caller as { type?: string } | undefined)?.type === 'program' ? 'programmatic' : 'direct';
  const { allowedCallers } = tool.options;
  return !allowedCallers || allowedCallers.includes(caller)
    ? tool
    : `The tool "${name}" does not accept ${caller} calls.`;
}
