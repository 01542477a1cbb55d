// A chat whose first reply never ends.
import { Agent } from 'turnloop';
import { chat } from 'turnloop/cli';
import { scriptedModel } from 'turnloop/testing';

const model = scriptedModel([{ output: 'Thinking', fault: 'stall' }, 'Finished.']);
await chat(Agent.builder('slow').model(model).build());
