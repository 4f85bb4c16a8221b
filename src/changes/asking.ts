import { revisionOf } from '../base/bytes';
import { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Answer, Answers } from '../journal/answers';
import type { Plan } from '../journal/change';
import type { Proposals, Request } from '../journal/proposals';
import type { Call } from '../policy/call';
import { familyOf } from '../policy/scopes';
import type { Draft } from './draft';

const APPROVAL_WAIT_MS = 20_000;

const MESSAGES = {
  new: 'This waits for the owner, in your draft. Go on: read, stat, list and your further changes see it. history gives the answer.',
  repeated: 'This very call is your latest proposal, so nothing was added. history gives the answer.',
};

export interface Pending {
  status: 'pending';
  proposal: string;
  message: string;
}

/** A proposal that a call made or repeated. */
export interface Asked {
  id: string;
  receipt?: object;
  state: 'first' | keyof typeof MESSAGES;
}

export function mustAsk({ access }: Call, scopes: Iterable<string>): boolean {
  return access.ask.length > 0 && [...scopes].some((scope) => access.ask.includes(familyOf(scope)));
}

/** Puts an agent's requests before the owner, and waits for the answers. Only `answer` is for use outside the lock. */
export class Asking {
  constructor(
    private readonly proposals: Proposals,
    private readonly answers: Answers,
    private readonly now: () => number,
    private readonly closing: AbortSignal,
    private readonly waitMs = APPROVAL_WAIT_MS,
  ) {}

  /** The draft's latest proposal, if this call is the one that made it: a client that retries does not ask twice. */
  async repeated(call: Call, { parts }: Draft): Promise<Asked | undefined> {
    const last = parts.at(-1);
    if (!last || last.problem || last.proposal.tool !== call.operation.name) return undefined;
    const { id, receipt, call: hash } = await this.proposals.load(last.proposal.id);
    return hash === hashOf(call) ? { id, receipt, state: 'repeated' } : undefined;
  }

  /** Stores a request for the owner, as the next of the draft. */
  async propose(
    call: Call,
    draft: Draft,
    request: Partial<Request> & Pick<Request, 'scopes'>,
    plan: Plan,
  ): Promise<Asked> {
    const { access, operation, tokenScopes, trace } = call;
    if (draft.parts.length >= LIMITS.pendingProposals) {
      const message = `${LIMITS.pendingProposals} of your proposals already wait for the owner. Try again once some are answered.`;
      throw new GateError('too_large', message);
    }
    draft.planWith(plan);
    await call.confirm();
    // A clock that has gone back must not change the order.
    const last = draft.parts.at(-1)?.proposal;
    const order = { time: Math.max(this.now(), last?.time ?? 0), number: (last?.number ?? 0) + 1 };
    const hash = hashOf(call);
    // An id is made of nothing that the caller cannot see.
    let id = `p${revisionOf(JSON.stringify([access.agent, hash, order]))}`;
    while (this.proposals.has(id) || this.answers.get(id)) id = `p${revisionOf(id)}`;
    const about = { id, kind: 'ask', agent: access.agent, tool: operation.name, call: hash, ...order } as const;
    await this.proposals.add({ ...request, ...about, tokenScopes, needs: draft.neededBy(plan.steps) }, plan);
    trace.acted = true;
    return { id, receipt: request.receipt, state: last ? 'new' : 'first' };
  }

  /** Waits a while for the owner, unless other proposals show that they are away. A refusal is thrown as `declined`. */
  async answer({ trace }: Call, { id, state }: Asked): Promise<Answer | Pending> {
    trace.proposal = id;
    const answer = await this.answers.wait(id, state === 'first' ? this.waitMs : 0, this.closing);
    if (!answer) return { status: 'pending', proposal: id, message: MESSAGES[state === 'first' ? 'new' : state] };
    if (answer.accepted) return answer;
    throw new GateError('declined', 'The owner declined this. Nothing was changed.', { reason: answer.reason });
  }
}

/** The path is in it because `@daily` and `@active` do not always name the same note. */
function hashOf({ operation, args, trace }: Call): string {
  return revisionOf(JSON.stringify([operation.name, args, trace.path]));
}
