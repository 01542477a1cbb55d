// Searches one site for a user in London, and lists what the answer cites.
import { Agent, Runner } from 'turnloop';
import { citing, offlineModel } from './offline.ts';

const url = 'https://example.com/tides';
const { model, close } = await offlineModel([
  [
    { type: 'web_search_call', action: { type: 'search', query: 'high tide', sources: [{ type: 'url', url }] } },
    citing('High tide is at 18:05.', { type: 'url_citation', url, title: 'Tides', start_index: 16, end_index: 21 }),
  ],
]);

const agent = Agent.builder('researcher')
  .model(model)
  .webSearch({ userLocation: { country: 'GB', city: 'London' }, allowedDomains: ['example.com'] })
  .build();

const { finalOutput, citations, sources } = await Runner.run(agent, 'When is high tide today?');
console.log(finalOutput, { citations, sources });
await close();
