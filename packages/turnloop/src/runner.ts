import { Runner as CoreRunner, type Model, type RunnerOptions } from 'turnloop/core';
import { openaiResponses } from 'turnloop/openai';

let last: { key: string; model: Model } | undefined;

/** A model name means OpenAI's Responses API, with the address and key that the environment has now. */
function provider(name: string): Model {
  const env = globalThis.process?.env;
  const key = `${name}\n${env?.OPENAI_BASE_URL}\n${env?.OPENAI_API_KEY}`;
  if (last?.key !== key) last = { key, model: openaiResponses(name) };
  return last.model;
}

/** Runs agents, with OpenAI as the provider for model names. */
export class Runner extends CoreRunner {
  constructor(options: RunnerOptions = {}) {
    super({ ...options, provider: options.provider ?? provider });
  }
}
