// The client that the conformance suite starts. An agent calls every tool of the server at the given URL.
import { Agent, Runner } from 'turnloop';
import { mcpServer } from 'turnloop/mcp';
import { scriptedModel, toolCall } from 'turnloop/testing';

/** Keeps what OAuth gives it, and plays the user's browser against the suite's own authorization server. */
function oauthProvider() {
  const saved = {};
  const redirectUrl = 'http://127.0.0.1/callback';
  return {
    saved,
    redirectUrl,
    clientMetadata: { client_name: 'turnloop', redirect_uris: [redirectUrl] },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
    async redirectToAuthorization(url) {
      const response = await fetch(url, { redirect: 'manual' });
      saved.callback = new URL(response.headers.get('location')).searchParams;
    },
  };
}

const authProvider = process.env.MCP_CONFORMANCE_SCENARIO.startsWith('auth/') ? oauthProvider() : undefined;
const server = mcpServer({
  name: 'suite',
  url: process.argv.at(-1),
  authProvider,
  needsApproval: false,
  onElicitation: () => ({ action: 'accept' }),
});
const callOf = ({ name, parameters }) =>
  toolCall(`suite.${name}`, Object.fromEntries((parameters.required ?? []).map((key) => [key, 1])));
const model = scriptedModel([({ tools }) => tools[0]?.tools.map(callOf) ?? 'No tools.', 'Done.']);
const agent = Agent.builder('client').model(model).tool(server).build();

try {
  const { toolCalls } = await Runner.run(agent, 'Call every tool.').catch(async (error) => {
    if (!authProvider?.saved.callback) throw error;
    await server.finishAuth(authProvider.saved.callback);
    return Runner.resume(agent, error.state);
  });
  for (const { status, error } of toolCalls) if (status !== 'completed') throw error;
} finally {
  await server.close();
}
