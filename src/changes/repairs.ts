import { randomUUID } from 'node:crypto';
import { revisionOf } from '../base/bytes';
import { toGateError } from '../base/errors';
import { Pacer } from '../base/pace';
import type { Vault } from '../gate/vault';
import type { FileDiff, Origin, Touch } from '../journal/change';
import { refOf } from '../journal/ledger';
import type { OwedLinks, Request } from '../journal/proposals';
import { netMoves } from '../journal/steps';
import { relink } from '../markdown/relink';
import { NO_PLAN } from '../view/asking';
import { LinkWorld, resolverOf } from './link-world';
import { nextOf } from './relinker';
import { spellTarget } from './spell';
import type { Transaction } from './transaction';

/** Proposes to the owner the link repairs that the agent's next change will leave owing. Gives the proposal's id. */
export async function proposeRepairs(vault: Vault, { agent, tool }: Origin, owed: OwedLinks): Promise<string> {
  const id = `p${revisionOf(randomUUID())}`;
  const cause = refOf({ agent, number: vault.journal.ledger.nextNumber(agent) });
  await vault.proposals.add({ id, kind: 'repair', time: vault.now(), agent, tool, scopes: [], cause, owed }, NO_PLAN);
  return id;
}

/** Stages a repair proposal on the notes as they are now. Gives the notes that cannot be repaired, each with the cause. */
export async function stageRepairs(transaction: Transaction, { owed = [], cause }: Request): Promise<FileDiff[]> {
  const pacer = new Pacer();
  const { journal } = transaction.vault;
  const { items } = journal.ledger;
  const causing = cause && journal.ledger.find(cause);
  const since: Touch[][] = [];
  for (const item of items.slice(causing ? items.indexOf(causing) + 1 : 0)) {
    since.push(journal.describe(item).files);
    if (pacer.due()) await pacer.pause();
  }
  const moves = netMoves(since.flat());
  const world = await LinkWorld.of(transaction);
  const namesakes = world.namesakes('real');
  const resolve = resolverOf(namesakes);

  const unmendable: FileDiff[] = [];
  for (const [note, targets] of owed) {
    const path = moves.get(note) ?? note;
    const [debts, counts] = [new Map(targets), new Map<string, number>()];
    try {
      const found = transaction.find(path);
      if (!('opened' in found)) continue;
      const text = found.opened.requireText();
      const relinked = relink(path, text, ({ target, style }) => {
        const earlier = nextOf(debts, counts, target) ?? '';
        const wanted = moves.get(earlier) ?? earlier;
        if (!world.get(wanted)) return undefined;
        if (style === 'file-card') return wanted;
        return resolve(target, path) === wanted ? undefined : spellTarget(namesakes, wanted, path, target, false);
      });
      if (relinked !== text)
        transaction.stage.update({ ...found.file, bytes: found.opened.bytes }, Buffer.from(relinked));
    } catch (error) {
      unmendable.push({
        kind: 'update',
        path,
        diff: `Its links must be repaired by hand. ${toGateError(error).message}`,
      });
    }
    if (pacer.due()) await pacer.pause();
  }
  return unmendable;
}
