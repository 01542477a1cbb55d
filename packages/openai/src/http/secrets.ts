// Servers quote what they were sent, so credentials are taken out of their errors.
import type { ToolDefinition } from 'turnloop/core';

/** Every credential that these tools carry, in each form in which a server might quote it. */
export function secretsOf(tools: readonly ToolDefinition[]): string[] {
  return tools.flatMap(({ type, authorization = '', headers, server_url: address }) => {
    if (type !== 'mcp') return [];
    const values = [authorization, ...Object.values(headers ?? {})] as string[];
    const secrets = values.flatMap((value) => [value, value.split(' ').at(-1)!]);
    if (typeof address !== 'string') return secrets;
    const { username, password, pathname, search } = new URL(address);
    // Some services put the key in the path. Short segments, such as "mcp", are not keys.
    const segments = pathname.split('/').filter((segment) => segment.length >= 12);
    const query = search.split('&').map((pair) => pair.slice(pair.indexOf('=') + 1));
    const parts = [username, password, ...segments, ...query];
    return [...secrets, ...parts, ...parts.map((part) => new URLSearchParams(`v=${part}`).get('v')!)];
  });
}

/** Very short values are left, since they would match ordinary words. */
export const redact = (text: string, secrets: readonly string[]): string =>
  secrets
    .filter((secret) => secret.length >= 6)
    .sort((a, b) => b.length - a.length)
    .reduce((safe, secret) => safe.replaceAll(secret, '[redacted]'), text);
