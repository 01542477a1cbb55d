import { type RetryOptions, TurnloopError } from 'turnloop/core';
import { configError, is, isObject, rule, type Rules } from 'turnloop/internal';
import { clientTransport, type OpenAIClient } from './client-transport.ts';
import { isNode, nodeTransport } from './node-transport.ts';
import type { Transport } from './transport.ts';

export interface ConnectionOptions extends RetryOptions {
  /** Default `OPENAI_BASE_URL`, or OpenAI's own. */
  baseURL?: string;
  /** Default `OPENAI_API_KEY`. It may be absent when `baseURL` is given here. */
  apiKey?: string;
  headers?: Record<string, string>;
  /** An `openai` client to send requests through. It brings its own address and key. */
  client?: OpenAIClient;
  /** How long a request that is not streamed may stay silent. Default 600,000. */
  timeoutMs?: number;
  /** How long a stream may stay silent before it is tried again. Default 120,000. */
  stallTimeoutMs?: number;
}

const isHeaderName = (name: string): boolean => /^(?!content-length$)[\w!#$%&'*+.^`|~-]+$/i.test(name);
const isHeaderValue = (value: unknown): boolean => typeof value === 'string' && /^[\t\x20-\x7e]*$/.test(value);

export const CONNECTION_RULES: Rules<ConnectionOptions> = {
  baseURL: is.text,
  apiKey: is.string,
  headers: rule(
    'an object of header names, other than Content-Length, and single-line ASCII strings',
    (it) => isObject(it) && Object.keys(it).every(isHeaderName) && Object.values(it).every(isHeaderValue),
  ),
  client: rule('a client from the openai package', (it) => isObject(it) && typeof it.post === 'function'),
  timeoutMs: is.integer(1, 2 ** 31 - 1),
  stallTimeoutMs: is.integer(1, 2 ** 31 - 1),
  maxRetries: is.integer(0, 100),
  retryDelayMs: is.integer(0),
};

const fromEnv = (name: string): string | undefined => globalThis.process?.env?.[name]?.trim() || undefined;

/** A `%` that starts no escape is common in passwords, and stands for itself. */
const unescaped = (text: string): string =>
  new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get('')!;

/** Whatever in an address or in headers may be a credential, in each form that a server may quote. */
function secretsIn(url: URL, headers: Record<string, string>): string[] {
  const login = [url.username, url.password];
  const query = url.search.match(/(?<==)[^&]+/g) ?? [];
  const values = Object.values(headers).flatMap((value) => [value, value.split(' ').at(-1)!]);
  return [...login, ...login.map(unescaped), ...query, ...url.searchParams.values(), ...values];
}

/** The `openai` client reads these too. */
const ENV_HEADERS = { 'openai-organization': 'OPENAI_ORG_ID', 'openai-project': 'OPENAI_PROJECT_ID' };

/** Where requests go and how they are signed. */
export class Endpoint {
  /** Without credentials, so it can be shown. */
  readonly url: URL;
  /** The credentials, and the caller's own headers. */
  readonly headers: Record<string, string> = {};
  readonly options: ConnectionOptions;
  readonly #secrets: string[];
  #transport: Transport | undefined;

  constructor(options: ConnectionOptions) {
    const { client } = options;
    if (client && (options.baseURL || options.apiKey))
      throw configError('A "client" has its own baseURL and apiKey. Set them on the client.');
    const address = client?.baseURL ?? options.baseURL ?? fromEnv('OPENAI_BASE_URL') ?? 'https://api.openai.com/v1';
    if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
      throw configError(
        'The base URL (baseURL or OPENAI_BASE_URL) must be a full http or https URL, such as http://127.0.0.1:8000/v1.',
      );
    }
    const apiKey = client ? undefined : (options.apiKey?.trim() ?? fromEnv('OPENAI_API_KEY'));
    if (apiKey && !isHeaderValue(apiKey))
      throw configError('The API key has a line break or a character outside ASCII. Copy it again.');
    const url = new URL(address);
    const login = [url.username, url.password].map(unescaped);
    if (url.username || url.password)
      this.headers.authorization = `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(login.join(':'))))}`;
    if (apiKey) this.headers.authorization = `Bearer ${apiKey}`;
    for (const [name, variable] of client ? [] : Object.entries(ENV_HEADERS)) {
      const value = fromEnv(variable);
      if (value && !isHeaderValue(value))
        throw configError(`${variable} has a line break or a character outside ASCII. Copy it again.`);
      if (value) this.headers[name] = value;
    }
    for (const [name, value] of Object.entries(options.headers ?? {})) this.headers[name.toLowerCase()] = value;
    this.#secrets = [apiKey ?? '', ...secretsIn(url, this.headers)];
    url.username = url.password = '';
    this.url = url;
    this.options = options;
  }

  /** Strings that must never appear in an error. A client may get a new key for each request. */
  get secrets(): string[] {
    return [...this.#secrets, this.options.client?.apiKey ?? ''];
  }

  /** A missing key is reported at the first request, so that an agent can be built without one. */
  checkKey(): void {
    if (this.headers.authorization || this.options.baseURL) return;
    const message =
      'There is no API key. Set OPENAI_API_KEY (to any value, if the server needs none), or pass apiKey to the model.';
    throw new TurnloopError('missing_api_key', message);
  }

  get transport(): Transport {
    if (this.#transport) return this.#transport;
    const { client, timeoutMs = 0, stallTimeoutMs = 0 } = this.options;
    const patienceMs = Math.max(timeoutMs, stallTimeoutMs);
    if (client) return (this.#transport = clientTransport(() => client, this.headers, patienceMs));
    this.checkKey();
    if (isNode()) return (this.#transport = nodeTransport(this.url, this.headers));
    const { origin, pathname, searchParams } = this.url;
    const settings = {
      baseURL: origin + pathname,
      defaultQuery: Object.fromEntries(searchParams),
      apiKey: 'in the headers',
    };
    const loading = import('openai').then(({ OpenAI }) => new OpenAI(settings));
    return (this.#transport = clientTransport(() => loading, { authorization: null, ...this.headers }, patienceMs));
  }
}
