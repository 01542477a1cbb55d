// Some items of a history point at what the server keeps: a container, or reasoning. Once that is gone, the server
// refuses every request that holds them.
import { type Item, ProviderError } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { assistantMessage, isFromModel, isMessage } from 'turnloop/model-kit';

/** Items of a history, and what to send in their place. */
export type StandIns = Map<Item, Item | undefined>;

/** pydantic/pydantic-ai#7461. */
const CONTAINER_GONE = /container.{0,100}(expired|not found|not running)|expected container_id/i;
/** openai/codex#8119, and an item that the server no longer stores. */
const REASONING_GONE = /invalid_encrypted_content|item with id '?rs_\S+ not found/i;

function containerOf(item: Item): unknown {
  if (item.type === 'code_interpreter_call') return item.container_id;
  return item.type === 'shell_call' && isObject(item.environment) ? item.environment.container_id : undefined;
}

const GONE = 'in a container that has since expired, with its files and variables';

function retold(call: Item, result: Item | undefined): Item {
  const logs = Array.isArray(call.outputs) ? call.outputs.filter(isObject).map((it) => it.logs ?? it.type) : undefined;
  const outcome = JSON.stringify(result?.output ?? logs ?? 'not kept');
  return assistantMessage(`I ran this ${GONE}: ${JSON.stringify(call.code ?? call.action)}\nOutput: ${outcome}`);
}

function withoutCitations(message: Item, gone: ReadonlySet<unknown>): Item {
  if (!Array.isArray(message.content)) return message;
  const isStale = (note: unknown): boolean => isObject(note) && gone.has(note.container_id);
  const cites = ({ annotations }: Item): boolean => Array.isArray(annotations) && annotations.some(isStale);
  if (!message.content.some(cites)) return message;
  return { ...message, content: message.content.map((part) => (cites(part) ? { ...part, annotations: [] } : part)) };
}

/** Without its id, reasoning is left out, and the rest of its response goes without ids too. */
const withoutId = ({ id: _id, ...reasoning }: Item): Item => reasoning;

function withoutContainers(input: readonly Item[], gone: ReadonlySet<unknown>): StandIns {
  const standIns: StandIns = new Map();
  const openCalls = new Map<unknown, Item>();
  let reasonings: Item[] = [];
  for (const item of input) {
    const call = item.type === 'shell_call_output' ? openCalls.get(item.call_id) : undefined;
    if (call) standIns.set(call, retold(call, item)).set(item, undefined);
    else if (item.type === 'reasoning') reasonings.push(item);
    else if (gone.has(containerOf(item))) {
      standIns.set(item, retold(item, undefined));
      if (item.call_id) openCalls.set(item.call_id, item);
      for (const reasoning of reasonings.splice(0)) standIns.set(reasoning, withoutId(reasoning));
    } else if (!isFromModel(item)) reasonings = [];
    else if (isMessage(item) && withoutCitations(item, gone) !== item) standIns.set(item, withoutCitations(item, gone));
  }
  return standIns;
}

/** Stand-ins for what this refusal is about, apart from the items that have one already. */
export function standInsFor(error: unknown, input: readonly Item[], known: StandIns): StandIns {
  if (!(error instanceof ProviderError) || (error.status !== 400 && error.status !== 404)) return new Map();
  const live = input.filter((item) => !known.has(item));
  if (REASONING_GONE.test(`${error.providerCode} ${error.message}`))
    return new Map(live.filter((it) => it.type === 'reasoning').map((it) => [it, withoutId(it)]));
  if (!CONTAINER_GONE.test(error.message)) return new Map();
  const containers = [...new Set(live.map(containerOf).filter(Boolean))];
  // The newest may still be running, so it is given up only when the others were not the cause.
  return withoutContainers(live, new Set(containers.length > 1 ? containers.slice(0, -1) : containers));
}
