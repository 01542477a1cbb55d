import { configError } from './errors.ts';
import { isObject } from './json.ts';
import { LIMITS } from './limits.ts';

/** Tells whether an option's value is valid. `expected` describes a valid one, to someone who gave this value. */
export type Rule = ((value: unknown) => boolean) & { expected: (value: unknown) => string };

/** One rule for each option of `T`, so that an option cannot be added without its check. */
export type Rules<T> = { [K in keyof T]-?: Rule };

export const rule = (expected: string | Rule['expected'], test: (value: unknown) => boolean): Rule =>
  Object.assign((value: unknown) => test(value), {
    expected: typeof expected === 'string' ? () => expected : expected,
  });

export const is = {
  anything: rule('', () => true),
  string: rule('a string', (value) => typeof value === 'string'),
  text: rule('a non-empty string', (value) => typeof value === 'string' && value !== ''),
  boolean: rule('true or false', (value) => typeof value === 'boolean'),
  number: rule('a number', Number.isFinite),
  positive: rule('a number above 0', (value) => typeof value === 'number' && value > 0),
  function: rule('a function', (value) => typeof value === 'function'),
  flag: rule('true, false or a function', (value) => typeof value === 'boolean' || typeof value === 'function'),
  object: rule('an object', isObject),
  list: rule('an array', Array.isArray),
  strings: rule('an array of strings', (value) => Array.isArray(value) && value.every((v) => typeof v === 'string')),
  labels: rule(
    'an object of strings',
    (value) => isObject(value) && Object.values(value).every((v) => typeof v === 'string'),
  ),
  time: rule(
    'a Date, or milliseconds since the epoch',
    (value) => (value instanceof Date || typeof value === 'number') && Number.isFinite(Number(value)),
  ),
  integer: (min: number, max: number = Infinity): Rule =>
    rule(
      max === Infinity ? `a whole number of ${min} or more` : `a whole number from ${min} to ${max}`,
      (value) => typeof value === 'number' && Math.floor(value) === value && value >= min && value <= max,
    ),
  oneOf: (...allowed: readonly string[]): Rule =>
    rule(`one of ${allowed.map((v) => `"${v}"`).join(', ')}`, (value) => allowed.includes(value as string)),
};

/** Names that other runtimes use, with ours. A hint is given where ours is valid. */
const OUR_NAMES = new Map(
  Object.entries({
    inputSchema: 'parameters',
    schema: 'parameters',
    maxSteps: 'maxTurns',
    stopWhen: 'maxTurns',
    abortSignal: 'signal',
    errorFunction: 'formatError',
    toolName: 'name',
    toolDescription: 'description',
    inputFilter: 'filter',
    inputType: 'input',
    maxTokens: 'maxOutputTokens',
    providerData: 'providerOptions',
    execute: 'check',
    timeout: 'timeoutMs',
  }),
);
const RUN_HINTS = new Map([
  ['stream', 'Call runStreamed or resumeStreamed instead.'],
  ['store', 'Give it to the runner: new Runner({ store }).'],
]);

function remedyFor(key: string, rules: Record<string, Rule>): string {
  const names = Object.keys(rules);
  const plain = (name: string): string => name.replaceAll('_', '').toLowerCase();
  const ours = names.find((name) => name === OUR_NAMES.get(key) || plain(name) === plain(key));
  if (ours) return `Use "${ours}".`;
  return ('context' in rules && RUN_HINTS.get(key)) || `Use one of: ${names.join(', ')}.`;
}

/** Refuses unknown, missing and ill-typed options. Values are never quoted, since they may be secrets. */
export function checkOptions<T extends object>(
  where: string,
  options: T,
  rules: Record<string, Rule>,
  required: readonly string[] = [],
): T {
  if (!isObject(options)) throw configError(`${where} takes an object of options.`);
  for (const key in options) {
    if (!Object.hasOwn(rules, key)) {
      throw configError(`${where} has an unknown option "${key}". ${remedyFor(key, rules)}`);
    }
    if (options[key] !== undefined && !rules[key]!(options[key]))
      throw configError(`${where}: "${key}" must be ${rules[key]!.expected(options[key])}.`);
  }
  for (const key of required) {
    if (options[key] === undefined) throw configError(`${where} needs the option "${key}".`);
  }
  return options;
}

export const isId: Rule = rule(
  `a string of 1 to ${LIMITS.idLength} characters, without control characters`,
  (id) => typeof id === 'string' && id !== '' && id.length <= LIMITS.idLength && !/[\p{Cc}\p{Cs}]/u.test(id),
);
