import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { hasChromium } from '../support/chromium.ts';
import { hasBubblewrap } from './support.ts';

const outputOf = async (name) =>
  (await promisify(execFile)(process.execPath, [`${import.meta.dirname}/../../examples/${name}.ts`])).stdout;

test.skipIf(!hasBubblewrap)('the coding agent turns a failing test into a passing one', async () => {
  expect(await outputOf('coding-agent')).toMatch(/^The tests fail\.\nApproving.*\nThe tests pass\.\nFixed/s);
});

test.skipIf(!hasChromium)('the computer agent sends the form, after its safety check', async () => {
  expect(await outputOf('computer')).toMatch(/^Accepting.*\nThe site received {"item":"Desk lamp","quantity":"2"}\n/);
});
