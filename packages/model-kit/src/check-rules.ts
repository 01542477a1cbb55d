import { checkOptions, configError, is, rule, type Rules } from 'turnloop/internal';
import type { MediaRules } from './media.ts';
import type { OutputRules } from './output.ts';
import type { SchemaRules } from './schema.ts';
import type { ToolRules } from './tools.ts';

/** With either flag, a RegExp remembers where it last matched, and would give different answers for one text. */
const pattern = rule('a RegExp without the flags g and y', (it) => it instanceof RegExp && !it.global && !it.sticky);
const count = is.integer(0);

const MEDIA: Rules<MediaRules> = {
  types: is.strings,
  urlTypes: is.strings,
  urls: pattern,
  fileIds: is.boolean,
  maxImageLength: count,
  maxFileLength: count,
  maxImageSide: count,
  maxImages: count,
  maxFiles: count,
  maxTotalLength: count,
  manyImages: is.object,
};
const SCHEMA: Rules<SchemaRules> = {
  refusedPatterns: pattern,
  refusedLiterals: pattern,
  refusedKeywords: pattern,
  propertyNames: pattern,
};
const TOOLS: Rules<ToolRules> = { ...SCHEMA, toolNames: pattern };
const OUTPUT: Rules<OutputRules> = {
  ...SCHEMA,
  maxUnions: count,
  maxOptional: count,
  strictOnly: is.boolean,
  unsupported: is.boolean,
};
const ALL = {
  media: is.object,
  tools: is.object,
  output: is.object,
  oneSystemMessage: is.boolean,
  startsWithUser: is.boolean,
  endsWithUser: is.flag,
};

export function checkRules(rules: { media?: object; tools?: object; output?: object }, respond: unknown): void {
  const { media, tools, output } = checkOptions('withRules', rules, ALL);
  if (media) checkOptions('withRules: media', media, MEDIA, ['types']);
  if (tools) checkOptions('withRules: tools', tools, TOOLS);
  if (output) checkOptions('withRules: output', output, OUTPUT);
  if (typeof respond !== 'function') throw configError("withRules takes the model's respond function after the rules.");
}
