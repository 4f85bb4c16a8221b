import { GateError, messageOf, toGateError } from '../base/errors';
import { Pacer } from '../base/pace';
import { commit, exclusively } from '../changes/commit';
import { Relinker } from '../changes/relinker';
import { stageRepairs } from '../changes/repairs';
import { stageRequest } from '../changes/request';
import { Transaction } from '../changes/transaction';
import { stageUndo } from '../changes/undo';
import {
  OWNER,
  type Change,
  type ChangeRef,
  type FileDiff,
  type Plan,
  type Proposal,
  type RecoveryNotice,
  type Review,
} from '../journal/change';
import { diffOf } from '../journal/diff';
import { refOf, type Item } from '../journal/ledger';
import type { OwedLinks, Request } from '../journal/proposals';
import { keyOf } from '../journal/steps';
import type { Access } from '../policy/access';
import { OWNER_ACCESS } from '../policy/rights';
import type { Vault } from './vault';

type Described = ReturnType<Vault['journal']['describe']>;

/** The owner's side of the journal. */
export class OwnerReview implements Review {
  private readonly described = new WeakMap<Item, Described>();

  constructor(
    private readonly vault: Vault,
    /** The rights that the agent behind a request has now. Throws when it has none, or is paused. */
    private readonly accessFor: (request: Request) => Access,
  ) {}

  changes(): Promise<Described[]> {
    const { journal, policy } = this.vault;
    return journal.locked(async () => {
      journal.expire(policy().settings.journal);
      const pacer = new Pacer();
      const changes: Described[] = [];
      for (const item of [...journal.ledger.items].reverse()) {
        let change = this.described.get(item);
        if (change?.undone !== journal.ledger.isUndone(refOf(item)))
          this.described.set(item, (change = journal.describe(item)));
        changes.push(change);
        if (pacer.due()) await pacer.pause();
      }
      return changes;
    });
  }

  async diff(change: ChangeRef): Promise<FileDiff[]> {
    const { journal } = this.vault;
    const plan = await journal.locked(() => {
      const item = journal.ledger.find(change);
      if (!item) throw new GateError('not_found', 'That change is no longer in the journal.');
      return journal.load(item);
    });
    return diffsOf(plan);
  }

  undo(change: ChangeRef): Promise<void> {
    return this.changing(async () => {
      const transaction = new Transaction(this.vault, OWNER_ACCESS);
      const links = new Relinker(transaction);
      await stageUndo(transaction, links, change);
      await commit(
        this.vault,
        { agent: OWNER, tool: 'undo', scopes: [], ...transaction.undoing },
        transaction.stage.plan,
        links.owed,
      );
    });
  }

  async undoSince(agent: string, time: number): ReturnType<Review['undoSince']> {
    const since = (await this.changes()).filter((change) => change.time >= time);
    const own = new Set(since.filter((change) => change.agent === agent).map(keyOf));
    // A change and the agent's own undo of it cancel out.
    const cancelled = (change: Change): boolean => change.undoes !== undefined && own.has(keyOf(change.undoes));
    const result: Awaited<ReturnType<Review['undoSince']>> = { undone: 0, refused: [] };
    for (const change of since) {
      if (change.undone || cancelled(change) || !own.has(keyOf(change.cause ?? change))) continue;
      try {
        await this.undo(change);
        result.undone++;
      } catch (error) {
        result.refused.push({ agent: change.agent, id: change.id, reason: messageOf(error) });
      }
    }
    return result;
  }

  proposals(): Proposal[] {
    return this.vault.proposals.list();
  }

  async proposalDiff(id: string): Promise<FileDiff[]> {
    const { vault } = this;
    const request = await vault.proposals.load(id);
    if (request.kind === 'ask') return diffsOf(request);
    const transaction = new Transaction(vault, OWNER_ACCESS);
    const unmendable = await vault.journal.locked(() => stageRepairs(transaction, request));
    return [...(await diffsOf(transaction.stage.plan)), ...unmendable];
  }

  accept(id: string): Promise<void> {
    const { vault } = this;
    return this.changing(async () => {
      const request = await vault.proposals.load(id);
      const { tool, scopes, undoes, mirrored, cause } = request;
      const transaction = new Transaction(vault, request.kind === 'repair' ? OWNER_ACCESS : this.accessFor(request));
      let owed: OwedLinks = [];
      if (request.kind === 'repair') await stageRepairs(transaction, request);
      else owed = await stageRequest(transaction, request);
      const origin = { agent: transaction.access.agent, tool, scopes, undoes, mirrored, cause };
      const { plan } = transaction.stage;
      this.settle(request, true, plan.steps.length > 0 ? (await commit(vault, origin, plan, owed)).id : undefined);
    });
  }

  reject(id: string): Promise<void> {
    return this.changing(() => {
      const proposal = this.proposals().find((candidate) => candidate.id === id);
      if (!proposal) throw new GateError('not_found', 'That proposal was already answered, or never existed.');
      return Promise.resolve(this.settle(proposal, false));
    });
  }

  notices(): RecoveryNotice[] {
    return this.vault.notices.list();
  }

  dismissNotice(id: string): void {
    this.vault.notices.dismiss(id);
    this.vault.announce('journal');
  }

  private settle({ id, kind }: Pick<Proposal, 'id' | 'kind'>, accepted: boolean, change?: string): void {
    this.vault.proposals.settle(id, kind === 'ask' ? { accepted, change } : undefined);
    this.vault.announce('journal');
  }

  private changing(work: () => Promise<void>): Promise<void> {
    return exclusively(this.vault, work).catch((error: unknown) => Promise.reject(toGateError(error)));
  }
}

async function diffsOf({ steps }: Plan): Promise<FileDiff[]> {
  const pacer = new Pacer();
  const diffs: FileDiff[] = [];
  for (const step of steps) {
    diffs.push(diffOf(step));
    if (pacer.due()) await pacer.pause();
  }
  return diffs;
}
