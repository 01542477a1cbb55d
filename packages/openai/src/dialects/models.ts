// What is known of a model from its name. "owner/repo#n" is an issue or a pull request on GitHub.

export interface ModelFacts {
  /** It is one of the models that only OpenAI and its resellers serve, so every kind of tool can be sent as it is. */
  isOpenAI: boolean;
  hasToolSearch: boolean;
  takesImages: boolean;
  takesEncryptedReasoning: boolean;
  /** When it takes tools on Chat Completions: always, only without reasoning, only when told not to reason, or never. */
  chatTools: 'always' | 'without reasoning' | 'with effort none' | 'never';
}

const UNKNOWN: ModelFacts = {
  isOpenAI: false,
  hasToolSearch: false,
  takesImages: true,
  takesEncryptedReasoning: true,
  chatTools: 'always',
};

/** Every row that fits applies, in order. A gateway puts `openai/` or `openai.` before a name, and tuning `ft:`. */
const MODELS: [RegExp, Partial<ModelFacts>][] = [
  [/(^|[/.:])(gpt-\d|chatgpt-|o[134](-|$)|codex-|computer-use-preview)/, { isOpenAI: true }],
  // OpenAI's guide to tool search: gpt-5.4 and later.
  [/(^|[/.])gpt-(5\.([4-9]|\d\d)|[6-9](?!\d))/, { hasToolSearch: true }],
  // "Tool 'tool_search' is not supported with gpt-5.4-nano": openclaw/openclaw#87290.
  [/gpt-[\d.]+-nano/, { hasToolSearch: false }],
  // "Encrypted content is not supported with this model", from those that do not reason: pydantic/pydantic-ai#2865.
  [/(^|[/.:])(gpt-[34]|chatgpt-)/, { takesEncryptedReasoning: false }],
  // "image_url is only supported by certain models".
  [/(^|[/.:])(gpt-3|gpt-4(-0613|-32k|$)|o[13]-mini|gpt-oss)/, { takesImages: false }],
  // "Function tools with reasoning_effort are not supported": BerriAI/litellm#34569. A gateway may get around it.
  [/^gpt-5\.[45](?!\d)/, { chatTools: 'without reasoning' }],
  [/^gpt-(5\.([6-9]|\d\d)|[6-9](?!\d))/, { chatTools: 'with effort none' }],
  // It has no effort "none": genkit-ai/genkit#6303.
  [/^gpt-6-astra/, { chatTools: 'never' }],
];

/** On these hosts, a name may be an alias or a deployment, and tell nothing. */
const OPENAI_HOSTS = /(^|\.)(api\.openai\.com|openai\.azure\.com)$/;

export function factsOf(name: string, { hostname }: URL): ModelFacts {
  const facts = { ...UNKNOWN, isOpenAI: OPENAI_HOSTS.test(hostname) };
  for (const [pattern, row] of MODELS) if (pattern.test(name)) Object.assign(facts, row);
  return facts;
}
