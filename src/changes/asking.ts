import { revisionOf } from '../base/bytes';
import { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Plan } from '../journal/change';
import type { Outcome, Proposals, Request } from '../journal/proposals';
import type { Call } from '../policy/call';
import { familyOf } from '../policy/scopes';

const APPROVAL_WAIT_MS = 20_000;

export interface Pending {
  status: 'pending';
  proposal: string;
  message: string;
}

export function mustAsk({ access }: Call, scopes: Iterable<string>): boolean {
  return access.ask.length > 0 && [...scopes].some((scope) => access.ask.includes(familyOf(scope)));
}

/** Puts an agent's requests before the owner, and waits for the answers. */
export class Asking {
  constructor(
    private readonly proposals: Proposals,
    private readonly now: () => number,
    private readonly closing: AbortSignal,
    private readonly waitMs = APPROVAL_WAIT_MS,
  ) {}

  /** Stores a request for the owner, and gives its id. */
  async propose(call: Call, request: Partial<Request> & Pick<Request, 'scopes'>, plan: Plan): Promise<string> {
    const { access, operation, tokenScopes } = call;
    const id = proposalId(call, plan);
    await call.confirm();
    call.trace.acted = true;
    if (this.proposals.has(id)) return id;
    const waiting = this.proposals.list().filter(({ agent, kind }) => agent === access.agent && kind === 'ask');
    if (waiting.length >= LIMITS.pendingProposals) {
      const message = `${LIMITS.pendingProposals} of your proposals already wait for the owner. Try again once some are answered.`;
      throw new GateError('too_large', message);
    }
    const about = { id, kind: 'ask', time: this.now(), agent: access.agent, tool: operation.name } as const;
    await this.proposals.add({ ...request, ...about, tokenScopes }, plan);
    return id;
  }

  /** Waits a while for the owner. A refusal is thrown as `declined`. */
  async answer(id: string): Promise<Outcome | Pending> {
    const outcome = await this.proposals.answer(id, this.waitMs, this.closing);
    if (outcome?.accepted === false) throw new GateError('declined', 'The owner declined this. Nothing was changed.');
    const message = 'The owner has not answered yet. Do not repeat the call; history shows it until it is answered.';
    return outcome ?? { status: 'pending', proposal: id, message };
  }
}

/**
 * The same request on the same files has the same id, so a client that retries does not ask twice. It is made of
 * nothing that the caller cannot see.
 */
function proposalId({ access, operation, args }: Call, plan: Plan): string {
  const seen = plan.steps.map((step) => [step.asked ?? step.path, 'before' in step ? revisionOf(step.before) : '']);
  return `p${revisionOf(JSON.stringify([access.agent, operation.name, args, seen]))}`;
}
