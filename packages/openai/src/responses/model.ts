import { FUNCTIONS_ONLY, type Model, type ModelFeatures } from 'turnloop/core';
import { checkOptions, configError, is, NATIVE_FEATURES, type Rules } from 'turnloop/internal';
import { factsOf, type ModelFacts } from '../dialects/models.ts';
import { DIALECT_NAMES, type DialectName, guessDialect } from '../dialects/servers.ts';
import { CONNECTION_RULES, type ConnectionOptions, Endpoint } from '../http/endpoint.ts';
import { connect } from './sender.ts';

export interface ResponsesOptions extends ConnectionOptions {
  /** Corrects what is assumed from the model's name, as for an Azure deployment: `{toolSearch: 'native'}`. */
  features?: Partial<ModelFeatures>;
  /**
   * Sends only a turn's new items, with `previous_response_id`, and the full history whenever the server cannot follow.
   * Over HTTP it needs stored responses, so `store: false` turns it off. Default: on for a WebSocket, else off.
   */
  chain?: boolean;
  /** `'websocket'` keeps a connection open for each run, and can chain with `store: false`. It needs `ws`. */
  transport?: 'http' | 'websocket';
  /**
   * Runs each response in the background on the server, and saves its id. After a cut or a crash, that response is
   * picked up instead of being paid for again.
   */
  background?: boolean;
  /** Whose rules requests follow. By default it is told from the address and the model's name. */
  dialect?: DialectName;
}

const RULES: Rules<ResponsesOptions> = {
  ...CONNECTION_RULES,
  features: is.object,
  chain: is.boolean,
  transport: is.oneOf('http', 'websocket'),
  background: is.boolean,
  dialect: is.oneOf(...DIALECT_NAMES),
};

const WITHOUT_SEARCH: ModelFeatures = { ...NATIVE_FEATURES, toolSearch: 'emulated' };

/** Other makers' servers drop the kinds of tool that they do not know, some without a word. Emulation works on any. */
const OTHER_MAKERS: ModelFeatures = {
  ...WITHOUT_SEARCH,
  customTools: 'emulated',
  shell: 'emulated',
  applyPatch: 'emulated',
};

function featuresOf({ isOpenAI, hasToolSearch }: ModelFacts, dialect: DialectName): ModelFeatures {
  if (dialect === 'llama.cpp') return FUNCTIONS_ONLY;
  if (hasToolSearch) return NATIVE_FEATURES;
  return isOpenAI ? WITHOUT_SEARCH : OTHER_MAKERS;
}

/**
 * A model on OpenAI's Responses API, or on any server that speaks it.
 *
 * @example
 * const model = openaiResponses('gpt-5.5', { background: true });
 */
export function openaiResponses(name: string, options: ResponsesOptions = {}): Model {
  checkOptions('openaiResponses', { name }, { name: is.text }, ['name']);
  const { background = false, maxRetries, retryDelayMs } = checkOptions('openaiResponses', options, RULES);
  const isSocket = options.transport === 'websocket';
  if (isSocket && options.client)
    throw configError('A "client" sends over HTTP. For a WebSocket, pass baseURL, apiKey and headers instead.');
  if (isSocket && background)
    throw configError('A WebSocket cannot carry a background response. Remove "background" or "transport".');
  const endpoint = new Endpoint(options);
  const { url } = endpoint;
  const facts = factsOf(name, url);
  // Only OpenAI's models have tool search, so this tells whose a deployment is.
  facts.isOpenAI ||= options.features?.toolSearch === 'native';
  const assumed = featuresOf(facts, options.dialect ?? guessDialect(name, url));
  const features = options.features ? { ...assumed, ...options.features } : assumed;
  const setting = { model: name, facts, endpoint, named: options.dialect };
  const ways = { isSocket, background, chains: options.chain ?? isSocket };
  const respond = connect(setting, ways);
  // Emulated calls carry ids that their native forms would not accept.
  const origin = `responses:${url.host}${features.toolSearch === 'native' ? '' : ':emulated'}`;
  return { name, provider: 'openai', origin, features, maxRetries, retryDelayMs, respond };
}
