import type { Item, RunResult, ShellResult, StreamedRun } from 'turnloop/core';
import { textOf } from 'turnloop/internal';
import { count } from '../text.ts';
import { argumentFields, contentOf, nameOf } from '../timeline/content.ts';
import { briefField } from '../timeline/step.ts';
import type { Printer } from './printer.ts';
import { Progress } from './progress.ts';

/** A command's output as it is shown after its text was streamed: only how it ended. */
const withoutText = (item: Item): Item => ({
  ...item,
  output: (item.output as ShellResult[])
    .filter(({ outcome }) => outcome.type === 'timeout' || outcome.exit_code !== 0)
    .map(({ outcome }) => ({ outcome })),
});

/** Prints the outermost agent's words and every agent's calls. `names` remembers the calls across a run's pauses. */
export async function printStream(
  stream: StreamedRun<unknown>,
  out: Printer,
  names: Map<string | undefined, string>,
): Promise<RunResult<unknown>> {
  const progress = new Progress(out);
  let hasStreamed = false;
  for await (const event of stream) {
    const isNested = event.parentCallId !== undefined;
    const indent = isNested ? '    ' : '  ';
    const underCall = indent + ' '.repeat(10);
    if (event.type === 'tool_progress_event') progress.add(event.callId, event.data, underCall);
    if (event.type === 'raw_model_stream_event' && !isNested) {
      const { data } = event;
      if (data.type === 'output_text_delta') out.write(data.delta);
      if (data.type === 'response_discarded' && hasStreamed) out.line(['waiting', '(That reply is withdrawn.)']);
      if (data.type === 'output_text_delta') hasStreamed = true;
      if (data.type === 'response_started' || data.type === 'response_discarded') hasStreamed = false;
    }
    if (event.type !== 'run_item_stream_event') continue;
    const { name, item, callId, agent } = event;
    if (name === 'message_output_created' && !isNested) {
      if (!hasStreamed) out.write(textOf(item.content));
      out.endLine();
    }
    if (name === 'handoff_occurred') out.step({ kind: 'handoff', title: `to ${agent}`, fields: [] }, indent);
    const isCall = name === 'tool_called' || name === 'tool_search_called';
    if (isCall) {
      names.set(callId, nameOf(item));
      const kind = name === 'tool_called' ? 'call' : 'search';
      out.step({ kind, title: nameOf(item), fields: argumentFields(item).map(briefField) }, indent);
    }
    if (isCall || name === 'tool_output' || name === 'tool_search_output_created') {
      const wasShown = !isCall && progress.finish(callId, underCall) && item.type === 'shell_call_output';
      const { fields, images } = contentOf(wasShown ? withoutText(item) : item);
      if (images.length > 0) fields.push({ label: 'result', text: count(images.length, 'image'), format: 'prose' });
      // Calls run side by side, so a result says whose it is.
      const whose = name === 'tool_output' && callId ? names.get(callId) : undefined;
      const labelled = fields.map((field) => briefField(whose ? { ...field, label: `${whose} gave` } : field));
      out.fields(labelled, underCall);
    }
  }
  out.endLine();
  return stream.result;
}
