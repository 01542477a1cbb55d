import assert from 'node:assert';
import { test } from 'node:test';
import { total } from './total.mjs';

await test('adds prices', () => assert.equal(total([{ cents: 250, quantity: 1 }]), 250));
await test('counts quantities', () => assert.equal(total([{ cents: 250, quantity: 2 }]), 500));
