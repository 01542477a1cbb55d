export type { McpHttpOptions, McpServerOptions, McpStdioOptions, McpToolOptions } from './options.ts';
export type { McpToolInfo } from './protocol.ts';
export { type McpServer, mcpServer } from './server.ts';
