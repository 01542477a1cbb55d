import type * as McpClient from '@modelcontextprotocol/client';
import { importPeer } from 'turnloop/internal';

export type Sdk = typeof McpClient;

export const loadSdk = (): Promise<Sdk> =>
  importPeer('turnloop/mcp', '@modelcontextprotocol/client', () => import('@modelcontextprotocol/client'));

/** The SDK's transport, with what it takes to end it fully and to explain its failure. */
export interface Wire {
  transport: McpClient.Transport;
  /** Gets the text of each message, before the client has parsed it. */
  onText?: (text: string) => void;
  /** Ends the session or the process. It does not throw. */
  close(): Promise<void>;
  /** The end of a child process's error output. */
  stderr?(): string;
}

/** The JSON-RPC code of the error that stands in for an answer that can no longer come. */
export const ANSWER_LOST = -31_000;
