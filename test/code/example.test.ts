import { expect, test } from 'vitest';
import { root, runProgram } from '../cli/support.ts';

test('the example refunds the lost orders that were approved, and its process ends', async () => {
  const { code, stdout } = await runProgram(process.execPath, [`${root}/examples/code-mode.ts`]);
  expect([code, ...stdout.split('\n').slice(0, 7)]).toEqual([
    0,
    'Approving shop.refund {"id":7,"cents":1900}',
    'Approving shop.refund {"id":27,"cents":4900}',
    'Rejecting shop.refund {"id":47,"cents":7900}',
    'The code returned:',
    '7: refunded',
    '27: refunded',
    '47: This call was rejected and did not run. Reason: Ask a manager.',
  ]);
});
