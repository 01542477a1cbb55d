/** A request that the real API would refuse. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string | null;

  constructor(message: string, status: number = 400, code: string | null = null) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function refuse(message: string, status?: number, code?: string): never {
  throw new Refusal(message, status, code);
}

export function checkName(name: unknown, maxLength: number): void {
  if (typeof name === 'string' && /^[a-zA-Z0-9_-]+$/.test(name) && name.length <= maxLength) return;
  refuse(
    `Invalid name ${JSON.stringify(name)}: it must match ^[a-zA-Z0-9_-]+$ and have at most ${maxLength} characters.`,
  );
}
