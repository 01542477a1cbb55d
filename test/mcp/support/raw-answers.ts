/** The text of the answer to a request. `result` is the text of a tool's result. */
export function answerTo({ id, method, params }, result) {
  const start = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},\n`;
  const serverInfo = { name: 'raw', version: '1' };
  const known = {
    initialize: JSON.stringify({ protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo }),
    'tools/list': JSON.stringify({ tools: [{ name: 'get', annotations: { readOnlyHint: true } }] }),
    'tools/call': result,
  }[method];
  return known ? `${start}"result":${known}}` : `${start}"error":{"code":-32601,"message":"Unknown method"}}`;
}
