// Makes an image, with a preview on the way.
import { Agent, Runner } from 'turnloop';
import { offlineModel } from './offline.ts';

const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=';
const image = { type: 'image_generation_call', id: 'ig_1', result: pixel, revised_prompt: 'A flat lighthouse icon.' };
const events = [
  { type: 'response.image_generation_call.partial_image', partial_image_index: 0, partial_image_b64: pixel },
  { type: 'response.completed', response: { output: [image] } },
];
const { model, close } = await offlineModel([
  { raw: { sse: events.map((it) => `data: ${JSON.stringify(it)}\n\n`).join('') } },
]);

const agent = Agent.builder('illustrator')
  .model(model)
  .imageGeneration({ size: '1024x1024', quality: 'low', background: 'transparent', partialImages: 1 })
  .build();

const run = Runner.runStreamed(agent, 'Draw a lighthouse icon.');
for await (const event of run) {
  if (event.type === 'raw_model_stream_event' && event.data.type === 'partial_image') {
    console.log(`Preview ${event.data.index} has arrived.`);
  }
}
for (const { data, mediaType, revisedPrompt } of (await run.result).images) {
  console.log(`${data.length} bytes of ${mediaType}: ${revisedPrompt}`);
}
await close();
