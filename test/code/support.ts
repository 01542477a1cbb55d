import { Agent, Runner } from 'turnloop';
import { codeTool } from 'turnloop/code';
import { scriptedModel, toolCall } from 'turnloop/testing';

/** A model that runs this code, and then answers with what it was told. It is a function of the request alone. */
export const coder = (code) =>
  scriptedModel(({ input }) => {
    const output = input.findLast((item) => item.type === 'function_call_output')?.output;
    if (output === undefined) return toolCall('run_code', { code });
    return typeof output === 'string' ? output : JSON.stringify(output);
  });

export const agentFor = (code, tools = [], options = {}) =>
  Agent.builder('coder')
    .model(coder(code))
    .tool(codeTool({ tools, ...options }))
    .build();

/** What the model is told of this code. */
export const told = async (...args) => (await Runner.run(agentFor(...args), 'go')).finalOutput;

export const approveAll = ({ interruptions }) => ({
  decisions: interruptions.map(({ id }) => ({ id, decision: 'approve' })),
});
