// Requests go through the `openai` client and fetch, as they do on runtimes other than Node.
import OpenAI from 'openai';
import { API_KEY } from '../lib/fixtures.mjs';
import { turnloop } from '../lib/turnloop.mjs';

export const create = (job) =>
  turnloop(job, { connection: { client: new OpenAI({ baseURL: job.baseURL, apiKey: API_KEY }) } });
