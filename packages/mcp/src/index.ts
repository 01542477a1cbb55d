export type { McpHttpOptions, McpServerOptions, McpStdioOptions, McpToolInfo, McpToolOptions } from './options.ts';
export { type McpServer, mcpServer } from './server.ts';
