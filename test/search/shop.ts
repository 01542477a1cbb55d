import { functionTool, toolNamespace } from 'turnloop';

/** Deferred tools that note their calls in `ran`. Only the refund needs approval. */
export function shop(ran = []) {
  const tool = (name, description, options = {}) =>
    functionTool({ name, description, execute: () => (ran.push(name), `${name} done`), ...options });
  const refund = tool('refund', 'Returns money.', { needsApproval: true });
  const namespace = (name, description, ...tools) => toolNamespace({ name, description, deferLoading: true, tools });
  const tools = [
    namespace('billing', 'Invoices and payments.', refund, tool('balance', 'What is owed.')),
    namespace('shipping', 'Parcels.', tool('track', 'Where it is.')),
    tool('weather', 'The forecast.', { deferLoading: true }),
  ];
  return { ran, tool, refund, tools };
}
