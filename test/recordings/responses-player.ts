// Plays one recording through a runner. What the recording holds is read here without any of the runtime's code.
import {
  applyPatchTool,
  codeInterpreterTool,
  computerTool,
  customTool,
  fileSearchTool,
  functionTool,
  hostedMcpTool,
  hostedShellTool,
  imageGenerationTool,
  programmaticToolCalling,
  Runner,
  shellTool,
  toolNamespace,
  toolSearchTool,
  webSearchTool,
} from 'turnloop';
import { collect, serve } from '../support/serve.ts';
import { readShared } from '../support/shared.ts';

export const eventsIn = (sse) =>
  sse
    .split('\n')
    .filter((line) => line.startsWith('data: {'))
    .map((line) => JSON.parse(line.slice(6)));

/** The exchanges of a recording, each with its final `response` and that response's `output`. */
export function exchangesOf(name) {
  return readShared(`wire/recordings/responses/${name}.json`).exchanges.map((exchange) => {
    const response = exchange.sse ? eventsIn(exchange.sse).at(-1).response : exchange.body;
    return { ...exchange, response, output: response.output ?? [] };
  });
}

/** The tool that a user would write for a recorded definition. Local ones note what they are asked to do in `ran`. */
function toolFor(wire, ran) {
  const named = { name: wire.name, description: wire.description ?? '', deferLoading: wire.defer_loading };
  const note = (name, result) => (input) => {
    ran.push([name, input]);
    return result;
  };
  const execute = note(wire.name, `Result of ${wire.name}.`);
  switch (wire.type) {
    case 'function':
      return functionTool({
        ...named,
        parameters: wire.parameters,
        allowedCallers: wire.allowed_callers ?? undefined,
        execute,
      });
    case 'custom':
      return customTool({ ...named, format: wire.format, execute });
    case 'namespace':
      return toolNamespace({ ...named, tools: wire.tools.map((member) => toolFor(member, ran)) });
    case 'tool_search':
      return toolSearchTool({ execution: wire.execution ?? 'server' });
    case 'apply_patch':
      return applyPatchTool({ editor: { apply: note('apply_patch', 'Patched.') } });
    case 'shell': {
      if (wire.environment) return hostedShellTool({ container: wire.environment.container_id });
      return shellTool({
        shell: { run: note('shell', [{ stdout: 'a\n', stderr: '', outcome: { type: 'exit', exit_code: 0 } }]) },
      });
    }
    case 'computer_use_preview':
      return computerTool({
        computer: { act: note('computer'), screenshot: () => new Uint8Array([137, 80, 78, 71]) },
        preview: { width: wire.display_width, height: wire.display_height, environment: wire.environment },
      });
    case 'mcp':
      return hostedMcpTool({
        label: wire.server_label,
        ...(wire.connector_id ? { connector: wire.connector_id } : { url: 'http://127.0.0.1/mcp' }),
        requireApproval: wire.require_approval,
      });
    case 'file_search':
      return fileSearchTool({ vectorStoreIds: wire.vector_store_ids });
    default:
      return {
        web_search: webSearchTool,
        code_interpreter: codeInterpreterTool,
        image_generation: imageGenerationTool,
        programmatic_tool_calling: programmaticToolCalling,
      }[wire.type]();
  }
}

/** Sizes of writes: mostly a few bytes, which split characters and line ends, and some longer ones to get on. */
function seededSizes(seed) {
  return () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % 4 === 0 ? 1 + (seed % 997) : 1 + (seed % 7);
  };
}

const LAST_QUESTION = { role: 'user', content: 'Anything else?' };

/**
 * Runs until the recording is used up: a new question after each answer, and a resume after an error that the
 * recording goes on from. A scripted turn answers where the recording stops at a call. One more run then sends the
 * whole history back, so that the server judges every recorded item as input.
 */
export async function play(
  name,
  { streamed = false, seed, tools = (it) => it, decision = 'approve', chained, closing = 'Done.' } = {},
) {
  const all = exchangesOf(name);
  const exchanges = all.filter((exchange) => !exchange.endpoint);
  const [{ request, response }] = exchanges;
  const first = { ...response, ...request };
  const turns = exchanges.map((it) => ({
    status: it.status,
    raw: it.sse ? { sse: it.sse } : { body: it.body },
    id: it.response.id,
    output: it.output,
  }));
  const { server, agent: builder } = await serve((_, index) => turns[index] ?? closing, {
    model: first.model,
    chunkSize: seed && seededSizes(seed),
  });

  const ran = [];
  let base = builder()
    .tool(...tools(first.tools ?? []).map((wire) => toolFor(wire, ran)))
    .modelSettings({ store: first.store ?? undefined, toolChoice: request?.tool_choice });
  if (request?.text?.format?.schema) base = base.outputSchema(request.text.format.schema);
  if (request?.context_management)
    base = base.compaction({ threshold: request.context_management[0].compact_threshold });
  const agent = base.build();

  const played = { exchanges, ran, results: [], errors: [], events: [], asked: [], requests: server.requests };
  const onApproval = (interruption) => {
    played.asked.push(interruption);
    return { decision };
  };
  const runner = new Runner({ onApproval });
  async function attempt(method, from, options) {
    if (!streamed) return runner[method](agent, from, options);
    const stream = runner[`${method}Streamed`](agent, from, options);
    played.events.push(...(await collect(stream)));
    return stream.result;
  }

  let next = () => attempt('run', request?.input ?? 'Go on.', { conversationId: request?.conversation });
  do {
    try {
      const result = await next();
      played.results.push(result);
      const upcoming = exchanges[server.requests.length];
      const question = upcoming?.request.input.at(-1);
      const compacted = all[all.indexOf(upcoming) - 1]?.response.object === 'response.compaction';
      const history = compacted ? all[all.indexOf(upcoming) - 1].output : result.history;
      next = chained
        ? () => attempt('run', [question], { previousResponseId: result.lastResponseId })
        : () => attempt('run', [...history, question]);
    } catch (error) {
      if (!error.state || server.refusals.length > 0 || played.errors.length > 0) throw error;
      played.errors.push(error);
      next = () => attempt('resume', error.state);
    }
  } while (server.requests.length < exchanges.length);

  played.sent = server.requests.map((it) => it.body);
  const last = played.results.at(-1);
  if (last) await runner.run(agent, [...last.history, LAST_QUESTION]);
  return played;
}
