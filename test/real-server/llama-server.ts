// llama.cpp's server on loopback, with the generated model.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram, freePort, startServer } from '../support/postgres.ts';
import { available } from '../support/shared.ts';
import { tinyModel } from './tiny-model.ts';

export const CONTEXT_TOKENS = 8192;

const program = findProgram('llama-server', [join(import.meta.dirname, '../../.tools/llama/bin')]);
export const hasLlama = available("llama.cpp's server (llama-server)", program !== undefined);

export async function startLlama() {
  const dir = mkdtempSync(join(tmpdir(), 'turnloop-llama-'));
  const file = join(dir, 'tiny.gguf');
  writeFileSync(file, tinyModel);
  const port = await freePort();
  const root = `http://127.0.0.1:${port}`;
  const args = `--host 127.0.0.1 --port ${port} -c ${CONTEXT_TOKENS} -np 1 -t 1 --temp 0 -n 400 --offline`.split(' ');
  const halt = await startServer(program, ['-m', file, ...args], {}, async () => {
    if (!(await fetch(`${root}/health`)).ok) throw new Error('The model is still loading.');
  });
  return {
    baseURL: `${root}/v1`,
    async stop() {
      await halt();
      rmSync(dir, { recursive: true });
    },
  };
}
