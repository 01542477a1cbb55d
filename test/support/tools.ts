import { functionTool } from 'turnloop';

/** A tool that takes any arguments and notes each execution in `.runs`. */
export function spyTool(name, { execute = () => `${name} done`, ...options } = {}) {
  const runs = [];
  const tool = functionTool({
    name,
    description: `The ${name} tool.`,
    parameters: { type: 'object', additionalProperties: true },
    ...options,
    execute(args, ctx) {
      runs.push(args);
      return execute(args, ctx);
    },
  });
  return Object.assign(tool, { runs });
}

export const never = () => new Promise(() => {});

export const untilAborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

export const typesOf = (items) => items.map((item) => item.type ?? item.role);

export const reasoning = (fields = {}) => ({ type: 'reasoning', encrypted_content: 'sealed', ...fields });
