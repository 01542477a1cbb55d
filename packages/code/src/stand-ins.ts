// Tools that hold another tool's place, and never run.
import { type LocalTool, ToolError, TurnloopError } from 'turnloop/core';
import { qualifiedName } from 'turnloop/internal';
import { declarationOf } from './signatures.ts';

type Name = Pick<LocalTool, 'name' | 'namespace'>;

export function splitName(qualified: string): Name {
  const [first, second] = qualified.split('.');
  return second === undefined ? { name: first! } : { namespace: first, name: second };
}

function refusing({ name, namespace }: Name, errorOf: () => Error): LocalTool {
  const refuse = (): never => {
    throw errorOf();
  };
  return {
    kind: 'local',
    callType: 'function_call',
    name,
    namespace,
    description: '',
    options: { sideEffects: 'none' },
    definition: () => ({ type: 'function', name }),
    parse: refuse,
    run: refuse,
  };
}

/** The refusal is saved like any result, so the code gets it again even if the tool is enabled by then. */
export const disabledTool = (name: string): LocalTool =>
  refusing(splitName(name), () => new ToolError(`The tool "${name}" is not available now.`));

/** A saved result, or a decision that gives one, needs no tool. Anything else fails the run, which can be resumed. */
export const missingTool = (name: string): LocalTool =>
  refusing(splitName(name), () => {
    const message =
      `The run is waiting on the tool "${name}", which its codeTool no longer has. ` +
      `Put it back, give its successor formerNames: ['${name}'], or reject the call.`;
    return Object.assign(new TurnloopError('tool_missing', message), { subject: name });
  });

/** What the agent's tool search finds of a deferred tool: its signature, and where to call it. */
export function searchEntry(tool: LocalTool, codeToolName: string): LocalTool {
  const { name, description, namespaceDescription } = tool;
  const refusal = `The tool "${qualifiedName(tool)}" can be called only from code. Use ${codeToolName}.`;
  return {
    ...refusing(tool, () => new ToolError(refusal)),
    description,
    namespaceDescription,
    deferLoading: true,
    isFallback: true,
    get parameters() {
      return tool.parameters;
    },
    definition: async () => ({
      type: 'function',
      name,
      description: `Do not call this directly. Call it in the code of ${codeToolName}:\n${await declarationOf([tool])}`,
      parameters: { type: 'object', properties: {}, required: [], additionalProperties: false },
      strict: true,
    }),
  };
}
