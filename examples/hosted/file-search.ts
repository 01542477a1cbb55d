// Searches two vector stores for recent documents, and shows the passages that were found.
import { Agent, Runner } from 'turnloop';
import { citing, offlineModel } from './offline.ts';

const file = { file_id: 'file-1', filename: 'returns.md' };
const { model, close } = await offlineModel([
  [
    { type: 'file_search_call', queries: ['returns'], results: [{ ...file, score: 0.93, text: 'Returns: 30 days.' }] },
    citing('You have 30 days.', { type: 'file_citation', ...file, index: 16 }),
  ],
]);

const agent = Agent.builder('librarian')
  .model(model)
  .fileSearch({
    vectorStoreIds: ['vs_policies', 'vs_manuals'],
    maxNumResults: 5,
    filters: { type: 'gte', key: 'year', value: 2025 },
  })
  .build();

const { finalOutput, citations, sources } = await Runner.run(agent, 'How long do I have to return a lamp?');
console.log(finalOutput, { citations, sources });
await close();
