import type { Agent, Interruption, MaybePromise, Runner } from 'turnloop/core';
import { checkOptions, configError, is, isObject, rule, type Rules } from 'turnloop/internal';

export type Handler = (request: Request) => Promise<Response>;

/** What a request wants to do. Whose run it may do that to is checked by the handler. */
export interface Access {
  action: 'send' | 'decide' | 'read' | 'cancel';
}

export type Grant<Context = unknown> = {
  /** A stable id. It is saved as the run's `metadata.user`, and as the `by` of decisions. */
  user: string;
  /** Which interruptions of their own runs the user may see and decide. By default, approvals and safety checks. */
  mayDecide?: (interruption: Interruption) => boolean;
  /** Labels for a run that this request starts, such as a tenant's id. A worker makes its `context` from them. */
  metadata?: Record<string, string>;
} & (undefined extends Context ? { context?: Context } : { context: Context });

export interface HandlerOptions<Context = unknown> {
  /** It needs a store. */
  runner: Runner;
  agent: Agent<Context, unknown>;
  /** Says who is asking, from the request's headers. Return nothing to refuse. */
  authorize: (request: Request, access: Access) => MaybePromise<Grant<NoInfer<Context>> | undefined | null | false>;
  /** The tools whose arguments, progress and results the browser gets: `true`, or their names. By default, none. */
  showTools?: boolean | readonly string[];
  /** Leaves runs to `runner.work`, in any process, and follows them. Text then comes in whole messages. */
  worker?: boolean;
  /** Takes a message during a run or a pause, in this mode of `runs.send`, instead of refusing it. Needs `worker`. */
  whenBusy?: 'steer' | 'queue' | 'interrupt';
  /** A chat's next message goes to the agent that took its last handoff. */
  keepAgent?: boolean;
  /** Origins that may post, besides the request's own. */
  origins?: readonly string[];
  /** Default 4 MiB. */
  maxBodyBytes?: number;
  /** Gets each error in full, since the browser does not. Default `console.error`. */
  onError?: (error: unknown) => void;
  /** Gets a promise for each run, for hosts that stop a request's work once its response has ended. */
  waitUntil?: (work: Promise<unknown>) => void;
}

const isOrigin = (it: unknown): boolean => typeof it === 'string' && URL.canParse(it) && new URL(it).origin === it;

const RULES: Rules<HandlerOptions> = {
  runner: rule('a Runner with a store', (it) => isObject(it) && typeof it.runStreamed === 'function'),
  agent: rule('a built agent', (it) => isObject(it) && typeof it.asTool === 'function'),
  authorize: is.function,
  showTools: rule('true, false or a list of tool names', (it) => typeof it === 'boolean' || is.strings(it)),
  worker: is.boolean,
  whenBusy: is.oneOf('steer', 'queue', 'interrupt'),
  keepAgent: is.boolean,
  origins: rule('a list of origins such as "https://example.com"', (it) => Array.isArray(it) && it.every(isOrigin)),
  maxBodyBytes: is.integer(1),
  onError: is.function,
  waitUntil: is.function,
};

export function checkHandlerOptions<Context>(where: string, given: HandlerOptions<Context>): HandlerOptions {
  const options = checkOptions(where, given as HandlerOptions, RULES, ['runner', 'agent', 'authorize']);
  if (options.whenBusy && !options.worker)
    throw configError(
      `The option "whenBusy" of ${where} needs a worker to answer the messages. Set worker: true, and start runner.work([agent]).`,
    );
  return options;
}

/** With a chat's id, it must fit a session's. */
const MAX_USER_LENGTH = 128;

const OWN_LABELS = ['user', 'chat', 'message'];

const GRANT_RULES: Rules<Grant> = {
  user: rule(
    `a string of 1 to ${MAX_USER_LENGTH} characters`,
    (it) => typeof it === 'string' && it !== '' && it.length <= MAX_USER_LENGTH,
  ),
  mayDecide: is.function,
  metadata: rule(
    `an object of strings without the keys that the handler sets (${OWN_LABELS.join(', ')})`,
    (it) => isObject(it) && is.labels(it) && !OWN_LABELS.some((key) => key in it),
  ),
  context: is.anything,
};

export const checkGrant = (grant: Grant): Grant =>
  checkOptions('The result of authorize', grant, GRANT_RULES, ['user']);

export const report = ({ onError = console.error }: HandlerOptions, error: unknown): void => onError(error);
