// Reads a SKILL.md by the Agent Skills specification (agentskills.io), and as other clients let people write it.
import { type JsonObject, ToolError } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { encodingOf } from '../files/lines.ts';
import { SKILL_LIMITS } from './limits.ts';

export interface SkillText {
  name: string;
  description: string;
  instructions: string;
  /** False for a skill that its author wants only people to start. */
  isForModel: boolean;
}

/** A top-level field with the indented lines that continue it. Only a description is text if it starts on the next line. */
const FIELD = /^([\w-]+):(?:[ \t]+(?=\S)|(?<=^description:)[ \t]*(?=\n[ \t]+[^\s-]))(\s*\S.*(?:\n\s*[ \t]\S.*)*)/gm;

/** More text follows what YAML takes for the whole value. */
const GOES_ON = /^(\[[^\]]*\]\s+[^\s#]|"(?:[^"\\]|\\.)*"\s*[^\s#])/;

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new ToolError('It is not UTF-8 text. Save it as UTF-8.');
  }
}

/** The field with its value in quotes, on as many lines as before. */
const quoted = (key: string, value: string): string => `${key}: ${JSON.stringify(value)}${value.replace(/[^\n]/g, '')}`;

/** YAML refuses plain text with a colon in it, or that starts with a backtick, and so `[file] [line]` and `"PDF" forms`. */
function quoteIfProse(field: string, key: string, value: string): string {
  const text = value.trim();
  const isProse = /^["'|>[{#]/.test(text) ? GOES_ON.test(text) : /:(\s|$)|^[`@*%]/.test(text);
  return isProse ? quoted(key, value) : field;
}

/** YAML would take the end of `see issue #12` for a comment, `!important` for a tag and `&more` for an anchor. */
function losesWords(value: string, frontMatter: string): boolean {
  const anchor = /^\s*&(\S*)/.exec(value)?.[1];
  if (anchor !== undefined) return !anchor || !frontMatter.includes(`*${anchor}`);
  return /^\s*!(?!!str\s)/.test(value) || (/^\s*[^\s"'|>[{#]/.test(value) && /\S[ \t]+#[^\s#]/.test(value));
}

const withWordsKept = (frontMatter: string): string =>
  frontMatter.replace(FIELD, (field, key: string, value: string) =>
    key === 'description' && losesWords(value, frontMatter) ? quoted(key, value) : field,
  );

/** Text that is copied from a web page has no-break spaces where YAML needs plain ones. */
const mended = (frontMatter: string): string => frontMatter.replaceAll('\u00a0', ' ').replace(FIELD, quoteIfProse);

async function fieldsOf(frontMatter: string): Promise<JsonObject> {
  const { parseDocument } = await import('yaml');
  // In the failsafe schema every value is text, so a skill may be named 2024 or no.
  const parse = (text: string) => parseDocument(withWordsKept(text), { schema: 'failsafe', logLevel: 'error' });
  const written = parse(frontMatter);
  // A glob such as `*.ts` parses as a reference, and fails only when it is resolved.
  const isDoubtful = written.errors.length > 0 || (/:[ \t]+\*/.test(frontMatter) && !/:[ \t]+&/.test(frontMatter));
  const document = isDoubtful ? parse(mended(frontMatter)) : written;
  let fields: unknown;
  try {
    if (document.errors[0]) throw document.errors[0];
    fields = document.toJS();
  } catch (error) {
    const reason = (error as Error).message.split('\n')[0]!.replace(/:$/, '');
    throw new ToolError(`Its front matter is not valid YAML: ${reason}. Mend it, or put the value in quotes.`);
  }
  return isObject(fields) ? fields : {};
}

/** The field as one line of text. */
function textField(fields: JsonObject, key: string, maxLength: number): string {
  const value = fields[key] ?? '';
  if (typeof value !== 'string') throw new ToolError(`Its "${key}" is a list or a map. Put the text in quotes.`);
  const text = value.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  if (text.length <= maxLength) return text;
  throw new ToolError(`Its "${key}" has ${text.length} characters. Shorten it to ${maxLength}.`);
}

/** Throws a `ToolError` that says what to mend. A skill without a name is called after its folder. */
export async function parseSkill(bytes: Uint8Array, folderName: string): Promise<SkillText> {
  const text = decode(bytes);
  const opening = /^\s*---[ \t]*\n/.exec(text)?.[0];
  if (!opening)
    throw new ToolError('It has no front matter. Start it with "---", "name:", "description:" and "---" lines.');
  const rest = text.slice(opening.length);
  const closing = /^---[ \t]*$/m.exec(rest);
  if (!closing || closing.index > SKILL_LIMITS.frontMatterLength)
    throw new ToolError(
      `Its front matter does not end within ${SKILL_LIMITS.frontMatterLength} characters. Close it with a "---" line.`,
    );
  // With blank lines in place of the opening, the lines in an error are those of the file.
  const fields = await fieldsOf(opening.replace(/[^\n]/g, '') + rest.slice(0, closing.index));

  const name = (textField(fields, 'name', SKILL_LIMITS.nameLength) || folderName).normalize();
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._:&+()-]*$/u.test(name))
    throw new ToolError(`Its name ${JSON.stringify(name)} is not valid. Use lowercase letters, digits and hyphens.`);
  const description = textField(fields, 'description', SKILL_LIMITS.descriptionLength);
  if (!description) throw new ToolError('It has no "description". Add one that says when to use the skill.');
  const instructions = rest.slice(closing.index + closing[0].length).trim();
  const isForModel = !/^(true|yes)\b/i.test(textField(fields, 'disable-model-invocation', Infinity));
  return { name, description, instructions, isForModel };
}
