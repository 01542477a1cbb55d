export type { McpHttpOptions, McpOptions, McpServerOptions, McpStdioOptions, McpToolOptions } from './options.ts';
export type {
  AuthProvider,
  McpForm,
  McpFormAnswer,
  McpToolInfo,
  OAuthProvider,
  ResourceContents,
  ResourceDescription,
  ResourceList,
} from './protocol.ts';
export { type McpServer, mcpServer } from './server.ts';
