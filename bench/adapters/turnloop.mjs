export { turnloop as create } from '../lib/turnloop.mjs';
