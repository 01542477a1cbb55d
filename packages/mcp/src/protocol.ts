// The parts of the protocol that users see. They are spelled out, so that our types need no MCP package.
import type { JsonSchema } from 'turnloop/core';

/** A tool as its server lists it. */
export interface McpToolInfo {
  /** The server's own name for it. */
  name: string;
  description: string;
  inputSchema: JsonSchema;
  /** The server's claims about the tool. */
  annotations: {
    title?: string;
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
  };
}

export interface ResourceDescription {
  name: string;
  description?: string;
  mimeType?: string;
}

export interface ResourceList {
  resources: (ResourceDescription & { uri: string })[];
  /** Patterns for the URIs of resources that are not listed. */
  templates: (ResourceDescription & { uriTemplate: string })[];
}

export interface ResourceContents {
  /** `blob` is base64. */
  contents: ({ uri: string; mimeType?: string } & ({ text: string } | { blob: string }))[];
}

export interface McpForm {
  message: string;
  requestedSchema: JsonSchema;
}

export interface McpFormAnswer {
  action: 'accept' | 'decline' | 'cancel';
  /** Fields that are left out get the form's defaults. */
  content?: Record<string, string | number | boolean | string[]>;
}

export interface OAuthProvider {
  tokens(): unknown;
  redirectToAuthorization(url: URL): unknown;
}

/** An `AuthProvider` or an `OAuthClientProvider` of `@modelcontextprotocol/client`, as an instance or a literal. */
export type AuthProvider =
  | { token(): Promise<string | undefined>; onUnauthorized?(ctx: never): Promise<void> }
  | OAuthProvider
  | (OAuthProvider & Record<string, unknown>);
