import { revisionOf } from '../base/bytes';
import { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Plan } from '../journal/change';
import type { Outcome, Request } from '../journal/proposals';
import { familyOf } from '../policy/scopes';
import type { Call } from './call';

export interface Pending {
  status: 'pending';
  proposal: string;
  message: string;
}

export const NO_PLAN: Plan = { steps: [], made: [], prune: [] };

export function mustAsk({ access }: Call, scopes: Iterable<string>): boolean {
  return access.ask.length > 0 && [...scopes].some((scope) => access.ask.includes(familyOf(scope)));
}

/**
 * The same request on the same files has the same id, so a client that retries does not ask twice. It is made of
 * nothing that the caller cannot see.
 */
function proposalId({ access, operation, args }: Call, plan: Plan): string {
  const seen = plan.steps.map((step) => [step.asked ?? step.path, 'before' in step ? revisionOf(step.before) : '']);
  return `p${revisionOf(JSON.stringify([access.agent, operation.name, args, seen]))}`;
}

/** Stores a request for the owner, and gives its id. */
export async function propose(
  call: Call,
  request: Partial<Request> & Pick<Request, 'scopes'>,
  plan: Plan,
): Promise<string> {
  const { vault, access, operation, tokenScopes } = call;
  const id = proposalId(call, plan);
  call.confirm();
  call.trace.acted = true;
  if (vault.proposals.has(id)) return id;
  const waiting = vault.proposals.list().filter(({ agent, kind }) => agent === access.agent && kind === 'ask');
  if (waiting.length >= LIMITS.pendingProposals) {
    const message = `${LIMITS.pendingProposals} of your proposals already wait for the owner. Try again once some are answered.`;
    throw new GateError('too_large', message);
  }
  const about = { id, kind: 'ask', time: vault.now(), agent: access.agent, tool: operation.name, tokenScopes } as const;
  await vault.proposals.add({ ...request, ...about }, plan);
  vault.announce('journal');
  return id;
}

/** Waits a while for the owner. A refusal is thrown as `declined`. */
export async function awaitOwner({ vault }: Call, id: string): Promise<Outcome | Pending> {
  const outcome = await vault.proposals.answer(id, vault.approvalWaitMs, vault.closing.signal);
  if (outcome?.accepted === false) throw new GateError('declined', 'The owner declined this. Nothing was changed.');
  const message = 'The owner has not answered yet. Do not repeat the call; history shows it until it is answered.';
  return outcome ?? { status: 'pending', proposal: id, message };
}
