import { hash } from 'node:crypto';

/** A label may be personal data, so its index holds only a hash. Stored runs depend on this form. */
export const hashOfLabel = (label: [name: string, value: string]): string =>
  hash('sha256', JSON.stringify(label)).slice(0, 32);
