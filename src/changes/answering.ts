import { invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { append } from '../base/lists';
import { Pacer } from '../base/pace';
import { DAY_MS } from '../base/time';
import type { Answer, Answers } from '../journal/answers';
import type { FileDiff, Step } from '../journal/change';
import { alreadyAnswered, type Request, type Waiting } from '../journal/proposals';
import { OWNER_ACCESS } from '../policy/rights';
import { checkAction } from './actions';
import type { Committer } from './committer';
import { dependents, prerequisites } from './dependence';
import type { Drafts, DraftsParts } from './drafts';
import { stageRepairs } from './repairs';
import { Transaction } from './transaction';

export type AnswerKind = 'accept' | 'reject';

interface AnsweringParts extends DraftsParts {
  committer: Committer;
  drafts: Drafts;
  answers: Answers;
  /** Told of each answer to an agent's proposal, once it is stored. */
  onAnswer(answer: Answer): void;
  onChange(): void;
}

/** Carries out the owner's answers to proposals. */
export class Answering {
  constructor(private readonly parts: AnsweringParts) {}

  /** The further proposals that the same answer must go to. */
  alsoReached(ids: readonly string[], verdict: AnswerKind): Promise<Waiting[]> {
    return this.parts.committer.exclusively(() => this.reach(ids, verdict));
  }

  /** Accepts one agent's proposals as one change, all or none. Each link repair is a change of the owner's. */
  async accept(ids: readonly string[]): Promise<void> {
    const { committer } = this.parts;
    const chosen = this.waiting(ids);
    for (const own of byAgent(chosen).values()) await committer.exclusively(() => this.acceptDraft(own));
    for (const { id, kind } of chosen) {
      // An undo among the proposals takes the repairs of its change away.
      if (kind === 'repair' && this.parts.proposals.has(id)) await committer.exclusively(() => this.acceptRepairs(id));
    }
  }

  /** Rejects these proposals and all that depend on them. */
  reject(ids: readonly string[], words = ''): Promise<void> {
    const reason = words.trim() || undefined;
    return this.parts.committer.exclusively(async () => {
      if (reason && reason.length > LIMITS.rejectionCharacters)
        throw invalidArgument(`A rejection carries at most ${LIMITS.rejectionCharacters} characters.`);
      const [named, more] = [this.waiting(ids), await this.reach(ids, 'reject')];
      // The latest goes first, so that no crash leaves one waiting without what it builds on.
      const all = this.waiting([...named, ...more].map(({ id }) => id)).reverse();
      const wasDependent = ({ id }: Waiting): true | undefined => !ids.includes(id) || undefined;
      await this.record(all, (proposal) => ({ accepted: false, reason, wasDependent: wasDependent(proposal) }));
    });
  }

  /** What accepting a link repair would change now, and the notes that it could not mend. */
  async previewRepairs(request: Request): Promise<{ steps: Step[]; unmendable: FileDiff[] }> {
    const { journal } = this.parts;
    const transaction = new Transaction(this.parts, OWNER_ACCESS, request.tool);
    const unmendable = await journal.locked(() => stageRepairs(transaction, journal, request));
    return { steps: transaction.plan.steps, unmendable };
  }

  private async reach(ids: readonly string[], verdict: AnswerKind): Promise<Waiting[]> {
    const more: Waiting[] = [];
    for (const [agent, own] of byAgent(this.waiting(ids)))
      more.push(...(await (verdict === 'accept' ? prerequisites : dependents)(this.parts.drafts, agent, new Set(own))));
    return more;
  }

  private async acceptDraft(ids: readonly string[]): Promise<void> {
    const { parts } = this;
    const chosen = this.waiting(ids);
    const draft = await parts.drafts.build(chosen);
    const { problem } = draft.parts.find((part) => part.problem) ?? {};
    if (problem) throw problem;
    const { origin, plan, tip } = draft;
    const change =
      plan.steps.length > 0 ? await parts.committer.commit({ origin, plan, owed: tip?.owed ?? [] }) : undefined;
    await this.record(
      chosen.filter(({ action }) => !action),
      () => ({ accepted: true, change }),
    );
    for (const proposal of chosen) {
      if (!proposal.action) continue;
      const access = parts.accessFor(await parts.proposals.load(proposal.id));
      await checkAction(parts, { access, settings: parts.settings() }, proposal.action)();
      await this.record([proposal], () => ({ accepted: true }));
    }
  }

  private async acceptRepairs(id: string): Promise<void> {
    const { parts } = this;
    const request = await parts.proposals.load(id);
    const transaction = new Transaction(parts, OWNER_ACCESS, request.tool);
    await stageRepairs(transaction, parts.journal, request);
    if (transaction.plan.steps.length > 0) await parts.committer.commit(transaction);
    parts.proposals.remove(id);
    parts.onChange();
  }

  /** Takes proposals off the list, and leaves their agents the answer. */
  private async record(
    proposals: readonly Waiting[],
    answerTo: (proposal: Waiting) => Pick<Answer, 'accepted' | 'change' | 'reason' | 'wasDependent'>,
  ): Promise<void> {
    const { parts } = this;
    const [pacer, answered] = [new Pacer(), parts.now()];
    for (const proposal of proposals) {
      const { id, agent, tool, files, time, number, kind } = proposal;
      const answer = { id, agent, tool, files, time, number, answered, ...answerTo(proposal) };
      parts.proposals.remove(id);
      if (kind === 'ask') parts.answers.add(answer);
      if (kind === 'ask') parts.onAnswer(answer);
      if (pacer.due()) await pacer.pause();
    }
    parts.onChange();
    await parts.answers.deleteBefore(answered - parts.settings().journal.days * DAY_MS);
  }

  /** Oldest first. */
  private waiting(ids: readonly string[]): Waiting[] {
    const chosen = this.parts.proposals.list().filter(({ id }) => ids.includes(id));
    const missing = ids.find((id) => !chosen.some((proposal) => proposal.id === id));
    if (missing !== undefined) throw alreadyAnswered(missing);
    return chosen;
  }
}

/** The ids of what each agent asked for. */
function byAgent(proposals: readonly Waiting[]): Map<string, string[]> {
  const ids = new Map<string, string[]>();
  for (const { agent, id, kind } of proposals) if (kind === 'ask') append(ids, agent, id);
  return ids;
}
