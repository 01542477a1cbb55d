/** Who a decision is recorded as being by, unless the caller says. */
export const currentUser = (): string => process.env.USER || process.env.USERNAME || 'terminal';
