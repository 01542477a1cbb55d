// Newer Claude models take their reasoning back only if the instructions, the tools and the messages before it are what
// they were when it was written. So reasoning is saved with a digest of those, and left out once they differ.
import type { LanguageModelV4Message } from '@ai-sdk/provider';
import { digest } from 'turnloop/internal';
import type { AssistantPart } from './spec.ts';

/** What the assistant said between two inputs. It may be several responses, when the provider paused. */
interface Reply {
  /** A digest of the messages before it, without their reasoning. */
  after: string;
  /** Each part of reasoning, with the digest that it was saved with. */
  reasoning: Map<AssistantPart, string | undefined>;
}

/** Follows the messages of one prompt. Each is digested once. */
export class ReasoningBinding {
  readonly #replies: Reply[] = [];
  #messages = '';
  #isInReply = false;

  add({ role, content }: LanguageModelV4Message, prefixes?: ReadonlyMap<AssistantPart, string | undefined>): void {
    if (role === 'assistant' && !this.#isInReply) this.#replies.push({ after: this.#messages, reasoning: new Map() });
    this.#isInReply = role === 'assistant';
    for (const [part, prefix] of prefixes ?? []) this.#replies.at(-1)!.reasoning.set(part, prefix);
    for (const part of [content].flat())
      if (typeof part === 'string' || part.type !== 'reasoning')
        this.#messages = digest(`${this.#messages} ${role} ${JSON.stringify(part)}`);
  }

  /**
   * `head` is a digest of the instructions and the tools. Gives the reasoning that no longer fits, and the digest for
   * what the model writes next. Reasoning that is kept counts towards the digests after it, since none may go missing
   * between two that stay.
   */
  check(head: string, refused: ReadonlySet<AssistantPart>): { stale: Set<AssistantPart>; prefix: string } {
    const stale = new Set<AssistantPart>();
    let chain = head;
    let expected = '';
    for (const { after, reasoning } of this.#replies) {
      expected = digest(chain + after);
      for (const [part, prefix] of reasoning) {
        if (prefix === expected && !refused.has(part)) chain = expected;
        else stale.add(part);
      }
    }
    return { stale, prefix: this.#isInReply ? expected : digest(chain + this.#messages) };
  }
}
