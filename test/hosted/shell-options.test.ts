// `serve` checks every request against OpenAI's own schemas.
import { hostedShellTool, Runner } from 'turnloop';
import { expect, test } from 'vitest';
import { serve } from '../support/serve.ts';

const inline = { name: 'sums', description: 'Adds up.' };
const source = { type: 'base64', media_type: 'application/zip', data: 'UEsFBg==' };

test.each([
  [{ networkPolicy: 'disabled' }, { network_policy: { type: 'disabled' } }],
  [
    { networkPolicy: { allowedDomains: ['example.com'] }, memoryLimit: '4g' },
    { network_policy: { type: 'allowlist', allowed_domains: ['example.com'] }, memory_limit: '4g' },
  ],
  [
    { skills: [{ id: 'skill_1' }, { id: 'skill_2', version: '3' }] },
    {
      skills: [
        { type: 'skill_reference', skill_id: 'skill_1' },
        { type: 'skill_reference', skill_id: 'skill_2', version: '3' },
      ],
    },
  ],
  [
    { skills: [{ ...inline, zip: new Uint8Array([80, 75, 5, 6]) }] },
    { skills: [{ type: 'inline', ...inline, source }] },
  ],
  [{ skills: [{ ...inline, zip: source.data }] }, { skills: [{ type: 'inline', ...inline, source }] }],
])('%j is sent in the form that the API takes', async (options, environment) => {
  const { agent, sent } = await serve(['done']);
  await Runner.run(agent().tool(hostedShellTool(options)).build(), 'go');
  expect(sent().tools).toEqual([{ type: 'shell', environment: { type: 'container_auto', ...environment } }]);
});

test.each([
  [{ container: 'cntr_1', networkPolicy: 'disabled' }, /"container" alone/],
  [{ container: 'cntr_1', skills: [{ id: 's' }] }, /"container" alone/],
  [{ networkPolicy: 'none' }, /networkPolicy/],
  [{ networkPolicy: false }, /networkPolicy/],
  [{ networkPolicy: { allowedDomains: [] } }, /allowedDomains/],
  [{ networkPolicy: { allowedDomains: ['https://example.com'] } }, /allowedDomains/],
  [{ skills: ['skill_1'] }, /skill/],
  [{ skills: [{ id: undefined }] }, /"id"/],
  [{ skills: [inline] }, /"zip"/],
  [{ skills: [{ ...inline, zip: './skill.zip' }] }, /"zip"/],
  [{ skills: Array(201).fill({ id: 's' }) }, /at most 200/],
  [{ network: 'disabled' }, /"network"/],
])('%# is refused with %s', (options, problem) => expect(() => hostedShellTool(options)).toThrow(problem));
