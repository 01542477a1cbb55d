import * as fc from 'fast-check';
import { openaiResponses } from 'turnloop';
import { expect, test } from 'vitest';
import { answer, ask, rawServer, sendJson } from './support.ts';

function isJsonObject(text) {
  try {
    return Object.getPrototypeOf(JSON.parse(text)) === Object.prototype;
  } catch {
    return false;
  }
}

test("a past call's arguments are sent as they are if they are a JSON object, and as one otherwise", async () => {
  const valid = ['{"a":"b","n":10,"t":true}', '{"a": null, "é": "ü"}', '{"a":[1,{"b":-0.5}],"c":"\\n"}'];
  const damage = fc.constantFrom('', '"', '\\', ',', ':', '0', '}', '{', ' ', '\n', '\0', 'x');
  const damaged = fc
    .tuple(fc.constantFrom(...valid), fc.nat(30), fc.nat(1), damage)
    .map(([text, at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut));
  const texts = [...valid, ...(await fc.sample(damaged, { seed: 1, numRuns: 2000 }))];
  const input = texts.flatMap((text, at) => [
    { type: 'function_call', call_id: `call_${at}`, name: 'refund', arguments: text },
    { type: 'function_call_output', call_id: `call_${at}`, output: 'ok' },
  ]);
  const server = await rawServer((response) => sendJson(response, answer('Hi.')));
  await ask(openaiResponses('gpt-5.5', { baseURL: server.url }), { input });

  const sent = JSON.parse(server.requests[0].body).input.flatMap((item) => item.arguments ?? []);
  expect(sent).toEqual(texts.map((text) => (isJsonObject(text) ? text : JSON.stringify({ invalid_arguments: text }))));
  expect(new Set(texts.map(isJsonObject))).toEqual(new Set([true, false]));
});
