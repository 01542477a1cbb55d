import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { functionTool, Runner } from 'turnloop';
import { skills } from 'turnloop/local';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, reload, serve } from '../support/serve.ts';
import { folderWith } from './support.ts';

const skill = (name, more = '') => `---\nname: ${name}\ndescription: About ${name}.\n${more}---\nSteps for ${name}.\n`;
const load = (name) => toolCall('load_skill', { name });
const readFile = (name, path) => toolCall('read_skill_file', { name, path });

async function runWith(folders, script = [], options = {}) {
  const warnings = [];
  const served = await serve([...script, 'Done.'], options);
  const plugin = skills({ folders: [folders].flat(), onWarning: (message) => warnings.push(message) });
  await Runner.run(served.agent().instructions('Help.').use(plugin).build(), 'Go.');
  return { ...served, warnings, offered: served.sent(0).instructions.match(/^- .*/gm) ?? [] };
}

test('the model sees names and descriptions, then instructions, then the files that it asks for', async () => {
  const root = folderWith({
    'pdf/SKILL.md': skill('pdf'),
    'pdf/references/forms.md': 'Fill it.',
    'tax/SKILL.md': skill('tax'),
  });
  const { offered, sent, outputs } = await runWith(root, [load('pdf'), readFile('pdf', 'references/forms.md')]);

  expect(offered).toEqual(['- pdf: About pdf.', '- tax: About tax.']);
  expect(JSON.stringify(sent(0))).not.toContain('Steps for');
  expect(outputs()).toEqual([expect.stringMatching(/Steps for pdf\..*- references\/forms.md$/s), '1\tFill it.']);
  expect(JSON.stringify(sent())).not.toContain('Steps for tax');
});

test("only a loaded skill's own files can be read", async () => {
  const root = folderWith({ 'pdf/SKILL.md': skill('pdf'), 'tax/SKILL.md': skill('tax'), 'key.txt': 'private' });
  symlinkSync('../key.txt', `${root}/pdf/link`);
  const paths = ['../tax/SKILL.md', `${root}/key.txt`, 'link'];
  const calls = [
    ...paths.map((path) => readFile('pdf', path)),
    readFile('tax', 'SKILL.md'),
    readFile('..', 'key.txt'),
    load('../pdf'),
  ];
  const { outputs } = await runWith(root, [load('pdf'), calls]);

  expect(outputs().slice(1)).toEqual([
    ...paths.map(() => expect.stringContaining("leads outside the skill's folder")),
    'Call load_skill for "tax" first.',
    'There is no skill "..". The skills are: pdf, tax.',
    'There is no skill "../pdf". The skills are: pdf, tax.',
  ]);
});

test('allowed-tools lifts no approval', async () => {
  const root = folderWith({ 'pay/SKILL.md': skill('pay', 'allowed-tools: refund\n') });
  const refund = functionTool({ name: 'refund', needsApproval: true, execute: () => 'Paid.' });
  const { agent } = await serve([load('pay'), toolCall('refund')]);
  const { interruptions } = await Runner.run(
    agent()
      .tool(refund)
      .use(skills({ folders: [root] }))
      .build(),
    'Go.',
  );
  expect(interruptions).toMatchObject([{ toolName: 'refund' }]);
});

test("the plugin's middleware learns from the history which skills another process loaded", async () => {
  const root = folderWith({ 'pay/SKILL.md': skill('pay', 'allowed-tools: refund\n'), 'pay/rules.md': 'Rules.' });
  const refund = functionTool({ name: 'refund', needsApproval: true, execute: () => 'Paid.' });
  const { agent, outputs } = await serve([load('pay'), toolCall('refund'), readFile('pay', 'rules.md'), 'Done.']);
  const build = () =>
    agent()
      .tool(refund)
      .use(skills({ folders: [root] }))
      .build();
  const paused = await Runner.run(build(), 'Go.');
  expect(paused.interruptions).toMatchObject([{ toolName: 'refund' }]);

  const plugin = skills({ folders: [root] });
  await Runner.resume(agent().tool(refund).use(plugin).build(), reload(paused), {
    decisions: [approve(paused.interruptions[0])],
  });
  expect(outputs().at(-1)).toBe('1\tRules.');
});

test('a loaded skill survives a summary word for word, and the files that were read do not', async () => {
  const root = folderWith({ 'pdf/SKILL.md': skill('pdf'), 'pdf/a.txt': 'Detail.' });
  const large = { output: readFile('pdf', 'a.txt'), usage: { inputTokens: 9000, outputTokens: 5 } };
  const { agent, sent, outputs } = await serve([load('pdf'), large, 'A summary.', 'Done.']);
  const built = agent()
    .use(skills({ folders: [root] }))
    .compaction({ mode: 'summary', threshold: 5000, keepItems: 0 })
    .build();
  await Runner.run(built, 'Go.');

  expect(JSON.stringify(sent().input)).toContain('A summary.');
  expect(outputs()).toEqual(outputs(1));
  expect(outputs()[0]).toContain('Steps for pdf.');
});

describe('a SKILL.md as people save it', () => {
  const plain = skill('pdf');
  const described = (lines) => `---\nname: pdf\n${lines}\n---\nSteps for pdf.`;
  test.each([
    ['a byte-order mark and CRLF', `\ufeff${plain.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${plain}`, 'utf16le')],
    ['blank lines and trailing spaces', `\n\n${plain.replaceAll('\n', ' \n')}`],
    ['no-break spaces', plain.replace('description: ', 'description:\u00a0')],
    ['no name', plain.replace('name: pdf\n', '')],
    ['fields of other clients', skill('pdf', 'argument-hint: [file] [page]\nmetadata:\n  version: 1.0\n')],
    ['a folded description', described('description: >\n  About\n  pdf.')],
    ['an unquoted colon', described('description: Use when: a "PDF" is named'), 'Use when: a "PDF" is named'],
    [
      'a colon on a later line',
      described('description: Forms.\n  Triggers: fill\nlicense: MIT'),
      'Forms. Triggers: fill',
    ],
    ['a number sign', described('description: Forms as in #12, for #tax'), 'Forms as in #12, for #tax'],
    [
      'a number sign on a later line',
      described('description: Forms\n  as in #12\n  or later'),
      'Forms as in #12 or later',
    ],
    ['a colon below the key', described('description:\n  Use when: a PDF\n  is named'), 'Use when: a PDF is named'],
    ['a number sign below the key', described('description:\n  Forms as in #12'), 'Forms as in #12'],
    ['a colon and two paragraphs', described('description: Use: forms.\n\n  Or scans.'), 'Use: forms. Or scans.'],
    ['a quotation first', described('description: "PDF" means: forms'), '"PDF" means: forms'],
    ['a glob', skill('pdf', 'paths: *.pdf\n')],
    ['a comment', described('description: About pdf. # Keep this short.')],
    ['a backtick first', described('description: `qpdf` recipes'), '`qpdf` recipes'],
    ['an exclamation mark first', described('description: !important for forms'), '!important for forms'],
    ['an ampersand first', described('description: &nbsp; in forms'), '&nbsp; in forms'],
    ['an anchor that is used', described('description: &about About pdf.\nsummary: *about')],
    ['a number', described('description: 1040'), '1040'],
    ['lines that look like more skills', described('description: |\n  Forms.\n  - tax: Pay.'), 'Forms. - tax: Pay.'],
  ])('loads with %s', async (_what, content, description = 'About pdf.') => {
    const { offered, outputs, warnings } = await runWith(folderWith({ 'pdf/SKILL.md': content }), [load('pdf')]);
    expect({ offered, warnings }).toEqual({ offered: [`- pdf: ${description}`], warnings: [] });
    expect(outputs()).toEqual(['# Skill: pdf\n\nSteps for pdf.']);
  });

  test.each([
    ['# Only text', 'no front matter'],
    ['', 'no front matter'],
    ['---\nname: pdf\n', 'does not end'],
    ['---\nname: pdf\n---\n', 'no "description"'],
    [described('description: "open'), 'not valid YAML'],
    [described('description: a\ndescription: b'), 'at line 4'],
    [described('description: *missing\nlicense: [a'), 'not valid YAML'],
    [described('description: [a, b]'), 'is a list or a map'],
    [described(`description: ${'x'.repeat(5_000)}`), 'Shorten it to 4096'],
    [skill('../up'), 'is not valid'],
    [Buffer.from(skill('café'), 'latin1'), 'Save it as UTF-8'],
    [plain + 'x'.repeat(1_000_000), 'over 1000000 bytes'],
  ])('a broken one is skipped, by name and with the reason (%#)', async (content, reason) => {
    const root = folderWith({ 'bad/SKILL.md': content, 'tax/SKILL.md': skill('tax') });
    const { offered, warnings } = await runWith(root);
    expect(offered).toEqual(['- tax: About tax.']);
    expect(warnings).toEqual([expect.stringContaining(`${root}/bad/SKILL.md`)]);
    expect(warnings[0]).toContain(reason);
  });

  test('without onWarning the message is a process warning', async () => {
    const warned = once(process, 'warning');
    skills({ folders: [folderWith({ 'bad/SKILL.md': '' })] });
    expect((await warned)[0]).toMatchObject({ name: 'SkillWarning', message: expect.stringContaining('bad/SKILL.md') });
  });
});

test('skills are found in groups, behind links and as the folder itself, and the first of a name wins', async () => {
  const single = folderWith({ 'SKILL.md': skill('single'), 'example/SKILL.md': skill('inner') });
  const root = folderWith({
    'office/pdf/skill.md': skill('pdf'),
    'twin/SKILL.md': skill('single'),
    'manual/SKILL.md': skill('manual', 'disable-model-invocation: true\n'),
    'node_modules/x/SKILL.md': skill('x'),
    'README.md': '',
  });
  symlinkSync(folderWith({ 'SKILL.md': skill('linked'), 'a.txt': 'A' }), `${root}/linked`);
  symlinkSync(root, `${root}/loop`);
  const { offered, warnings, outputs } = await runWith([single, root], [load('linked'), readFile('linked', 'a.txt')]);

  expect(offered).toEqual(['single', 'linked', 'pdf'].map((name) => `- ${name}: About ${name}.`));
  expect(warnings).toEqual([expect.stringMatching(/twin\/SKILL.md.*has the same name/)]);
  expect(outputs()[1]).toBe('1\tA');
});

test('without skills the request is as it was, and a missing folder is refused at once', async () => {
  const root = folderWith();
  const { sent } = await runWith(root);
  expect([sent().instructions, sent().tools ?? []]).toEqual(['Help.', []]);
  expect(() => skills({ folders: [`${root}/absent`] })).toThrow('must be a folder');
  expect(() => skills({ folders: root })).toThrow('"folders" must be');
});

test('a hidden skill stays hidden behind a comment, and hides a later one of its name', async () => {
  const own = folderWith({
    'deploy/SKILL.md': skill('deploy', 'hint: when: now\ndisable-model-invocation: true # why: risky\n'),
  });
  const shared = folderWith({ 'deploy/SKILL.md': skill('deploy'), 'pdf/SKILL.md': skill('pdf') });
  expect((await runWith([own, shared])).offered).toEqual(['- pdf: About pdf.']);
});
