// The first stage of the pipeline: which tool a call is for.
import { type Call, usesServerState } from '../../journal/view.ts';
import type { LocalTool } from '../../tools/tool.ts';
import { TurnloopError } from '../../util/errors.ts';
import type { MaybePromise } from '../../util/json.ts';
import { keyOfCall, nameOfCall } from '../../wire/calls.ts';
import { queryOf } from '../../wire/kinds/search.ts';
import type { Frame } from '../frame.ts';

/** A tool that a registry supplied in an earlier execution. The same query finds it again. */
async function rediscover(frame: Frame, call: Call, key: string): Promise<LocalTool | undefined> {
  const { discovered, catalog } = frame;
  await frame.callUser('The tool search', () => catalog!.load(queryOf(call.loaded!.search), frame.ctx, discovered));
  return discovered.get(key);
}

function explainUnknown(frame: Frame, call: Call): string {
  const { tools, search, names } = frame.catalog!;
  const name = nameOfCall(call.item);
  if (frame.catalog!.find(`#${name}`))
    return `The arguments for "${name}" are not valid JSON that fits its schema. Correct them and call it again.`;
  const namesakes = names.filter((_, index) => tools[index]!.name === call.item.name);
  if (namesakes.length > 0) return `There is no tool "${name}". Did you mean ${namesakes.slice(0, 5).join(' or ')}?`;
  const callable = names.filter((_, index) => !tools[index]!.deferLoading);
  const list = callable.length > 0 && callable.length <= 30 ? ` The tools are: ${callable.join(', ')}.` : '';
  return `There is no tool "${name}".${list}${search ? ' Use tool search to find others.' : ''}`;
}

export function toolMissing(name: string, owner: string): TurnloopError {
  const message =
    `The run is waiting on the tool "${name}", which ${owner} no longer has. ` +
    `Put it back, give its successor formerNames: ['${name}'], or reject the call.`;
  return Object.assign(new TurnloopError('tool_missing', message), { subject: name });
}

/** The tool, or what to tell the model instead. A call that a person has seen, or that has started, needs its tool. */
export function resolveTool(frame: Frame, call: Call): MaybePromise<LocalTool | string> {
  const key = keyOfCall(call.item);
  const listed = frame.catalog!.find(key);
  const tool = listed ?? frame.discovered.get(key);
  if (tool || !call.loaded || !frame.catalog!.search?.hasOwnSearch) return ifCallable(frame, call, tool, !listed);
  return rediscover(frame, call, key).then((found) => ifCallable(frame, call, found, true));
}

function ifCallable(frame: Frame, call: Call, tool: LocalTool | undefined, isUnlisted: boolean): LocalTool | string {
  const { item } = call;
  if (!tool && call.state.phase === 'proposed') return explainUnknown(frame, call);
  if (!tool) throw toolMissing(nameOfCall(item), `agent "${frame.agent.name}"`);
  if (call.attempts > 0) return tool;
  if (!frame.catalog!.isEnabled(tool)) return `The tool "${nameOfCall(item)}" is not available now.`;
  if (tool.callType !== item.type)
    return `The arguments for "${nameOfCall(item)}" are not in the form that it takes. Correct them and call it again.`;
  if (call.state.phase !== 'proposed') return tool;
  // What an earlier run loaded into a history on the server is not in this journal.
  const needsLoading = isUnlisted || (tool.deferLoading && !usesServerState(frame.run.view, frame.thread));
  if (needsLoading && !call.loaded)
    return `The tool "${nameOfCall(item)}" is not loaded. Find it with tool search first, then call it.`;
  const caller = (item.caller as { type?: string } | undefined)?.type === 'program' ? 'programmatic' : 'direct';
  const { allowedCallers } = tool.options;
  return !allowedCallers || allowedCallers.includes(caller)
    ? tool
    : `The tool "${nameOfCall(item)}" does not accept ${caller} calls.`;
}
