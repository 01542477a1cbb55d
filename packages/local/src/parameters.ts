import type { JsonObject } from 'turnloop/core';

/** The schema of a tool's arguments. It refuses any others, which the tool would silently ignore. */
export const parameters = (required: JsonObject, optional: JsonObject = {}): JsonObject => ({
  type: 'object',
  properties: { ...required, ...optional },
  required: Object.keys(required),
  additionalProperties: false,
});
