// OpenAI keeps some names for its own tools. On the wire, such a name gets one more underscore at its end. So does a
// name that would clash with the result, which makes the change reversible without remembering anything.
import type { Item, ToolDefinition } from 'turnloop/core';

/** `RESERVED_RESPONSES_NAMESPACES` in openai/codex, and "collaboration" from openai/codex#31864. */
const NAMESPACES =
  /^(api_tool|browser|collaboration|computer|container|file_search|functions|image_gen|multi_tool_use|python|python_user_visible|submodel_delegator|terminal|tool_search|web)_*$/;
/** avante-corp/avante.nvim#1890. */
const FUNCTIONS = /^python_*$/;

type Rename = (name: string, reserved: RegExp) => string;
const escape: Rename = (name, reserved) => (reserved.test(name) ? `${name}_` : name);
const unescape: Rename = (name, reserved) => (reserved.test(name) ? name.replace(/_$/, '') : name);

function renameTool(tool: ToolDefinition, rename: Rename): ToolDefinition {
  if (typeof tool?.name !== 'string') return tool;
  // A deferred tool at the top level is a namespace of its own.
  const name = rename(tool.name, tool.type === 'namespace' || tool.defer_loading ? NAMESPACES : FUNCTIONS);
  return name === tool.name ? tool : { ...tool, name };
}

function renameItem(item: Item, rename: Rename): Item {
  if ((item.type === 'tool_search_output' || item.type === 'additional_tools') && Array.isArray(item.tools))
    return { ...item, tools: item.tools.map((tool: ToolDefinition) => renameTool(tool, rename)) };
  if ((item.type !== 'function_call' && item.type !== 'custom_tool_call') || typeof item.name !== 'string') return item;
  if (typeof item.namespace !== 'string') {
    const name = rename(item.name, FUNCTIONS);
    return name === item.name ? item : { ...item, name };
  }
  const namespace = rename(item.namespace, NAMESPACES);
  if (namespace === item.namespace) return item;
  return { ...item, namespace, name: item.name === item.namespace ? namespace : item.name };
}

export const toolForWire = (tool: ToolDefinition): ToolDefinition => renameTool(tool, escape);
export const itemForWire = (item: Item): Item => renameItem(item, escape);
export const itemFromWire = (item: Item): Item => renameItem(item, unescape);

/** A choice names a function, or lists several. */
export function choiceForWire(choice: unknown): unknown {
  if (typeof choice !== 'object' || choice === null) return choice;
  const { tools, type } = choice as ToolDefinition;
  if (tools) return { ...choice, tools: tools.map(choiceForWire) };
  return type === 'function' || type === 'custom' ? toolForWire(choice as ToolDefinition) : choice;
}
