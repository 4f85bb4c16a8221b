import { randomUUID } from 'node:crypto';
import { decodeInSteps, encodeInSteps, revisionOf } from '../base/bytes';
import { toGateError } from '../base/errors';
import { append } from '../base/lists';
import { Pacer, runPaced, type Steps } from '../base/pace';
import { patiently } from '../base/retry';
import { NO_PLAN, type FileDiff, type Origin, type Step, type Touch } from '../journal/change';
import type { Journal } from '../journal/journal';
import { refOf } from '../journal/ledger';
import type { OwedLinks, Proposals, Request } from '../journal/proposals';
import { netMoves } from '../journal/steps';
import { lacksAnchor } from '../markdown/anchors';
import { readdress, type Address } from '../markdown/relink';
import { nextPlace, withSubpath, type Debts } from './debts';
import { spellTarget } from './spell';
import { StagedLinks } from './staged-links';
import type { Transaction } from './transaction';

/** Proposes to the owner the link repairs that the agent's next change will leave owing. Gives the proposal's id. */
export async function proposeRepairs(
  { journal, proposals, now }: { journal: Journal; proposals: Proposals; now: () => number },
  { agent, tool }: Origin,
  owed: OwedLinks,
): Promise<string> {
  const id = `p${revisionOf(randomUUID())}`;
  const cause = refOf({ agent, number: journal.ledger.nextNumber(agent) });
  await proposals.add({ id, kind: 'repair', time: now(), agent, tool, scopes: [], cause, owed }, NO_PLAN);
  return id;
}

/** Stages a repair proposal on the notes as they are now. Gives the notes that cannot be repaired, each with the cause. */
export async function stageRepairs(
  transaction: Transaction,
  journal: Journal,
  { owed = [], cause }: Request,
): Promise<FileDiff[]> {
  const pacer = new Pacer();
  transaction.follows = { cause };
  const { items } = journal.ledger;
  const causing = cause && journal.ledger.find(cause);
  const since: Touch[][] = [];
  for (const item of items.slice(causing ? items.indexOf(causing) + 1 : 0)) {
    since.push(journal.describe(item).files);
    if (pacer.due()) await pacer.pause();
  }
  const moves = netMoves(since.flat());
  const links = await StagedLinks.of(transaction);
  const resolver = links.resolver('real');

  const unmendable: FileDiff[] = [];
  for (const [note, targets] of owed) {
    const path = moves.get(note) ?? note;
    const [debts, counts] = [new Map(targets), new Map<string, number>()];
    try {
      const found = await patiently(() => transaction.find(path));
      if (!('opened' in found)) continue;
      const text = await found.opened.readText();
      const relinking = readdress(path, text, (link) => {
        const { path: earlier = '', subpath = '' } = nextPlace(debts, counts, link) ?? {};
        const wanted = moves.get(earlier) ?? earlier;
        if (!links.get(wanted)) return undefined;
        if (link.style === 'file-card') return { target: wanted, subpath };
        const leads = resolver.resolve(link.target, path) === wanted;
        const target = leads ? link.target : spellTarget(resolver, wanted, path, link.target, false);
        if (!transaction.wouldTell(path, wanted, link.target, target)) return { target, subpath };
        const cause = `would have to spell ${JSON.stringify(wanted)}, which an agent that reads this note may not see`;
        unmendable.push({
          kind: 'update',
          path,
          diff: `The link to ${JSON.stringify(link.target)} is left as it is. It ${cause}.`,
        });
        return undefined;
      });
      const relinked = await runPaced(relinking);
      if (relinked !== text)
        transaction.stage.update({ ...found.file, bytes: found.opened.bytes }, await runPaced(encodeInSteps(relinked)));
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

/**
 * Call once an undo is staged, with the steps of the repairs that the owner accepted for the undone change. The links
 * that those rewrote, and that no longer lead where they first did, are owed a repair back.
 */
export async function oweRepairsBack(transaction: Transaction, repairs: readonly Step[]): Promise<void> {
  const links = await StagedLinks.of(transaction);
  const resolver = links.resolver('real');
  const pacer = new Pacer();
  for (const step of repairs) {
    if (step.kind !== 'update' || transaction.debts.has(step.path)) continue;
    const placeOf = ({ target, subpath }: Address): string | undefined => {
      const path = resolver.resolve(target, step.path);
      return path && withSubpath(path, subpath);
    };
    // An abridged step does not tell which of several like links it rewrote, so only those that are now broken go back.
    const isCertain = ({ target, subpath }: Address): boolean => {
      const file = links.get(resolver.resolve(target, step.path) ?? '');
      return !step.gaps || !file || lacksAnchor(file, subpath);
    };
    const first = await runPaced(addressesIn(step.path, step.before));
    const repaired = await runPaced(addressesIn(step.path, step.after));
    const debts: Debts = new Map();
    for (const [at, link] of repaired.entries()) {
      const wanted = isCertain(link) && placeOf(first[at] ?? link);
      append(debts, withSubpath(link.target, link.subpath), wanted && wanted !== placeOf(link) ? wanted : null);
    }
    if ([...debts.values()].flat().some(Boolean)) transaction.debts.set(step.path, debts);
    if (pacer.due()) await pacer.pause();
  }
}

function* addressesIn(path: string, bytes: Buffer): Steps<Address[]> {
  const links: Address[] = [];
  yield* readdress(path, yield* decodeInSteps(bytes), (link) => void links.push(link));
  return links;
}
