import { MCP_LIMITS } from './limits.ts';
import { isHttp, type McpServerOptions } from './options.ts';

/** Hiding anything shorter would garble ordinary words. */
const SHORTEST = 6;
const REMEMBERED_TOKENS = 16;
const SECRET_FLAG = /^-.*(auth|credential|header|key|pass|secret|token)/i;

function secretsOfUrl(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { username, password, search, searchParams } = new URL(text);
  const credentials = [username, password].flatMap((part) => [part, percentDecoded(part)]);
  return [...credentials, ...searchParams.values(), ...search.split('&').map((pair) => pair.replace(/^[^=]*=/, ''))];
}

export const percentDecoded = (text: string): string =>
  new URLSearchParams(`_=${text.replaceAll('+', '%2B')}`).get('_')!;

/** A value, and its last word: the token of `Bearer token` or `--key=token`. */
const withToken = (value: string): string[] => [value.trim(), value.trim().replace(/^(-[\w-]+=|.*\s)/, '')];

function secretsOf(options: McpServerOptions): string[] {
  if (isHttp(options)) {
    // Some services put the key in the path.
    const steps = new URL(options.url).pathname.split('/').filter((step) => step.length >= 16);
    return [...secretsOfUrl(String(options.url)), ...steps, ...Object.values(options.headers ?? {}).flatMap(withToken)];
  }
  const { args = [], env = {} } = options;
  const flagged = args.filter((arg, at) => SECRET_FLAG.test(/^-[\w-]+=/.exec(arg)?.[0] ?? args[at - 1] ?? ''));
  const values = Object.values(env).filter((value) => value !== undefined);
  return [...[...flagged, ...values].flatMap(withToken), ...[...args, ...values].flatMap(secretsOfUrl)];
}

/** Takes a server's credentials out of text that is bound for an error, since servers and libraries quote them. */
export class Secrets {
  readonly #configured: string[];
  #sent: string[] = [];

  constructor(options: McpServerOptions) {
    this.#configured = secretsOf(options);
  }

  /** Notes an `Authorization` header that was made on the way, as by an OAuth provider. */
  remember(header: string): void {
    this.#sent = [...new Set([withToken(header)[1]!, ...this.#sent])].slice(0, REMEMBERED_TOKENS);
  }

  hide(text: string): string {
    return [...this.#configured, ...this.#sent]
      .filter((secret) => secret.length >= SHORTEST)
      .sort((a, b) => b.length - a.length)
      .reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
  }

  /** Someone else's words, fit for an error that may be printed: short, and without control characters. */
  quote(text: string): string {
    return this.hide(text)
      .slice(0, MCP_LIMITS.quotedLength)
      .replace(/(?![\n\t])\p{Cc}/gu, '')
      .trim();
  }
}
