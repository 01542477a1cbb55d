import { type Item, type Model, type ModelRequest, type ModelResponse, ProviderError } from 'turnloop/core';
import { Attached, isMessage } from 'turnloop/internal';
import { checkRules } from './check-rules.ts';
import { type HistoryRules, WireHistory } from './history.ts';
import { type AdaptedOutput, adaptOutput, type OutputRules } from './output.ts';
import { ToolAdapter, type ToolRules, WireTools } from './tools.ts';

/** What a provider refuses in a request, as data. Every rule is optional. */
export interface ProviderRules extends HistoryRules {
  /** For the names and parameters of tools. */
  tools?: ToolRules;
  /** For the schema of a structured output. */
  output?: OutputRules;
}

export type Respond = Model['respond'];

/** How servers say that they cannot read an image or a file, when no rule foresaw it. */
const MEDIA_REFUSALS = [
  // A text-only model, on llama.cpp, vLLM, Ollama, OpenRouter, DeepSeek, Groq, OpenAI and Bedrock.
  /(not|n't) support\w*.{0,40}\b(image|vision|multi-?modal|document|file|pdf|audio|video)/i,
  /\b(image|vision|multi-?modal|document|file|pdf|media|mime).{0,60}(not|only) (supported|enabled)/i,
  /not a multi-?modal model|no endpoints found that support (image|file)|missing data required for image/i,
  /unknown variant `(image_url|file)`|content must be a string|unsupported (image|file|document|media|mime|content.?type)/i,
  // Data that is damaged or too large, and a URL that cannot be fetched.
  /(could ?n.t|could not|cannot|unable to|failed to|(error|timeout) while) (process|download|fetch|load|decode|parse|read)\w*.{0,30}\b(image|file|pdf|document|url|https?:)/i,
  /\b(image|pdf|document|file)\b.{0,60}(not (a )?valid|does not (represent|match)|exceeds?\b|too large|corrupt|password|has no pages)/i,
  /maximum of \d+ pdf pages|too (many|much) (images|documents|media)|at most \d+ image|robots\.txt|only https urls|payload size exceeds|image_parse_error|invalid_image/i,
];

function isMediaRefusal(error: unknown): error is ProviderError {
  if (!(error instanceof ProviderError) || error.contextOverflow) return false;
  const text = `${error.providerCode} ${error.message}`;
  if (error.status === 413) return true;
  // llama.cpp and Ollama answer 500, and OpenRouter 404.
  const mayBe =
    (error.status ? [400, 404, 415, 422, 500].includes(error.status) : error.unprocessed) && !/schema/i.test(text);
  return mayBe && MEDIA_REFUSALS.some((wording) => wording.test(text));
}

/** A refusal seldom says which attachment is meant. The newest are left out first, then the others, then all. */
async function respondWithoutMedia(
  respond: Respond,
  request: ModelRequest,
  history: WireHistory,
  refusal: ProviderError,
): Promise<ModelResponse> {
  const all = history.attachments;
  const { lastReply } = history;
  const newest = all.filter((it) => it.item > lastReply);
  const older = all.slice(0, all.length - newest.length);
  for (const suspects of newest.length > 0 && older.length > 0 ? [newest, older, all] : [all]) {
    const input = history.without(suspects, 'your provider refused it');
    try {
      const response = await respond({ ...request, input });
      history.replace(suspects, input);
      const warning = `The model got a note in place of ${suspects.length} of the images and files. ${refusal.message}`;
      return { ...response, warnings: [...(response.warnings ?? []), warning] };
    } catch (error) {
      if (!isMediaRefusal(error)) throw error;
    }
  }
  throw refusal;
}

function restoreAnswer(item: Item, restore: (answer: string) => string): Item {
  if (!isMessage(item) || !Array.isArray(item.content)) return item;
  return { ...item, content: item.content.map((it) => (it.text ? { ...it, text: restore(it.text) } : it)) };
}

/**
 * Wraps a model's `respond`, so that it gets only requests that keep a provider's rules. The run's own history, tools
 * and validation do not change. `input` and `tools` stay the same arrays from turn to turn, as a request promises.
 *
 * @example
 * const respond = withRules(
 *   { media: { types: ['image/png', 'image/jpeg'] }, tools: { propertyNames: /^\w{1,64}$/ }, endsWithUser: true },
 *   (request) => askAcme(request),
 * );
 */
export function withRules(rules: ProviderRules, respond: Respond): Respond {
  checkRules(rules, respond);
  const adapter = rules.tools && new ToolAdapter(rules.tools);
  const histories = new Attached<readonly Item[], WireHistory>();
  const outputs = new WeakMap<object, AdaptedOutput>();

  function outputFor({ output }: ModelRequest): AdaptedOutput {
    if (!output || !rules.output) return { output };
    if (!outputs.has(output.schema)) outputs.set(output.schema, adaptOutput(output, rules.output));
    return outputs.get(output.schema)!;
  }

  return async (given) => {
    const history =
      histories.get(given.input) ??
      histories.set(given.input, new WireHistory(rules, adapter && new WireTools(adapter)));
    const tools = history.tools?.declare(given.tools) ?? given.tools;
    for (let adapting; (adapting = history.follow(given.input));) await adapting;
    const { output, instructions: format, restore, hasRenames } = outputFor(given);
    const added = format ? [...history.system, format] : history.system;
    const instructions =
      added.length > 0 ? [given.instructions, ...added].filter(Boolean).join('\n\n') : given.instructions;
    const settings = history.tools?.settings(given.settings) ?? given.settings;
    const request: ModelRequest = { ...given, instructions, input: history.items, tools, settings, output };

    const needsDecoding = restore !== undefined || history.tools?.hasRenames;
    const decode = (item: Item): Item => {
      const decoded = history.tools?.decode(item) ?? item;
      return restore ? restoreAnswer(decoded, restore) : decoded;
    };
    const { stream } = given;
    if (stream && needsDecoding) {
      request.stream = {
        push(event) {
          // Pieces of such an answer would show its wire names. The runner streams it whole instead.
          if (hasRenames && event.type === 'output_text_delta') return;
          stream.push(event.type === 'output_item_done' ? { ...event, item: decode(event.item) } : event);
        },
        ready: () => stream.ready(),
      };
    }

    let response: ModelResponse;
    try {
      response = await respond(request);
    } catch (error) {
      if (history.attachments.length === 0 || !isMediaRefusal(error)) throw error;
      response = await respondWithoutMedia(respond, request, history, error);
    }
    return needsDecoding ? { ...response, items: response.items.map(decode) } : response;
  };
}
