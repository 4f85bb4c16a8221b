import { isUtf8 } from 'node:buffer';
import { decodeInSteps, encodeInSteps } from '../base/bytes';
import { append, remember } from '../base/lists';
import { Pacer, runPaced, type Steps } from '../base/pace';
import { comparePaths, extensionOf, invalidPath, linkKey, parentOf } from '../base/paths';
import type { Entry } from '../index/entry';
import type { LinkResolver } from '../index/resolve';
import type { Step } from '../journal/change';
import { netMoves } from '../journal/steps';
import { relink } from '../markdown/relink';
import { following, hasSubpath, nextOf, type Debts } from './debts';
import { parseAhead } from './new-content';
import { isImplicitlyRelative, spellTarget } from './spell';
import { StagedLinks } from './staged-links';
import type { Transaction } from './transaction';

export interface Relinked {
  /** Notes whose links were rewritten. */
  repaired: string[];
  /** Visible notes whose links need a repair that the caller may not make. */
  leftToOwner: string[];
}

/** One move of one or more files, with links resolved before and after it, in the caller's view and in truth. */
interface Relocation {
  links: StagedLinks;
  moves: ReadonlyMap<string, string>;
  keys: ReadonlySet<string>;
  seen: [before: LinkResolver, after: LinkResolver];
  real: [before: LinkResolver, after: LinkResolver];
  /** What `retarget` has answered. That depends on a link's text and its note's folders alone. */
  targets: Map<string, string | null>;
}

/**
 * Moves files on a stage and keeps every link leading where it did. What the caller's own steps do depends only on
 * its view. Whatever that leaves wrong in truth is kept as a debt, for the owner.
 */
export class Relinker {
  constructor(private readonly transaction: Transaction) {}

  async move(moves: ReadonlyMap<string, string>): Promise<Relinked> {
    const { transaction } = this;
    const { relocation, notes } = await this.prepare(moves);
    const pacer = new Pacer();
    for (const [from, to] of moves) {
      transaction.need(to, ['write', 'read']);
      const found = transaction.openFor(from, 'delete');
      transaction.checkArrival(found, to);
      const place = await transaction.vacancy(to, from);
      if (place.path !== to)
        throw invalidPath(`${JSON.stringify(to)} is reached through a link. Choose another folder.`);
      transaction.stage.move(found.file, place);
      if (pacer.due()) await pacer.pause();
    }
    const result: Relinked = { repaired: [], leftToOwner: [] };
    await this.updateDebts(relocation, notes, (note) =>
      relocation.links.sees(note) ? this.repair(relocation, note, result) : undefined,
    );
    return result;
  }

  /**
   * Notes the links that recorded moves will break, and repairs nothing. Call before the steps are staged. Left out are
   * the notes that the steps themselves put right, and those in `sound`.
   */
  async expect(steps: readonly Step[], sound: readonly string[] = []): Promise<void> {
    const moves = netMoves(steps);
    if (moves.size === 0) return;
    const except = new Set(sound);
    const origins = new Map([...moves].map(([from, to]) => [to, from]));
    const pacer = new Pacer();
    for (const step of steps) {
      for (const path of step.kind === 'move' ? [] : [step.path, origins.get(step.path) ?? []].flat()) {
        if (step.kind !== 'update' || this.transaction.stage.read(path)?.bytes?.equals(step.before)) except.add(path);
      }
      if (pacer.due()) await pacer.pause();
    }
    const { relocation, notes } = await this.prepare(moves);
    await this.updateDebts(
      relocation,
      notes.filter(({ path }) => !except.has(path)),
      () => undefined,
    );
  }

  private async prepare(moves: Relocation['moves']): Promise<{ relocation: Relocation; notes: Entry[] }> {
    const links = await StagedLinks.current(this.transaction);
    const keys = new Set([...moves].flat().map(linkKey));
    const seen: Relocation['seen'] = [links.resolver('seen'), links.resolver('seen', moves)];
    const real: Relocation['real'] = [links.resolver('real'), links.resolver('real', moves)];
    const notes = await links.linkers(keys);
    for (const from of moves.keys()) {
      const entry = links.get(from);
      if (entry && links.linksOf(entry).length > 0) notes.add(entry);
    }
    return {
      relocation: { links, moves, keys, seen, real, targets: new Map() },
      notes: [...notes].sort((a, b) => comparePaths(a.path, b.path)),
    };
  }

  /** `repair` gives each link's text before and after, for a note that it rewrote. */
  private async updateDebts(
    relocation: Relocation,
    notes: Entry[],
    repair: (note: Entry) => Steps<[string, string][] | undefined> | undefined,
  ): Promise<void> {
    const moved = (path: string): string => relocation.moves.get(path) ?? path;
    const earlier = this.transaction.debts;
    this.transaction.debts = new Map([...earlier].map(([note, debts]) => [moved(note), following(debts, moved)]));
    const pacer = new Pacer();
    let links = 0;
    for (const note of notes) {
      const repairing = repair(note);
      const rewritten = repairing && (await runPaced(repairing));
      // Links to a heading or block that is owed a new name stay owed.
      const owing = [...(this.transaction.debts.get(moved(note.path)) ?? [])];
      const debts: Debts = new Map(owing.filter(([text, all]) => hasSubpath(text) && all.some(Boolean)));
      const counts = new Map<string, number>();
      let wrong = debts.size > 0;
      for (const [old, target] of rewritten ??
        relocation.links.linksOf(note).map(({ target }) => [target, target] as const)) {
        const owed = nextOf(earlier.get(note.path), counts, old);
        const before =
          owed ?? (affects(relocation, note, old) ? relocation.real[0].resolve(old, note.path) : undefined);
        const wanted = before === undefined ? null : moved(before);
        append(debts, target, wanted);
        // A canvas card names its file by the exact path, where a link would still find it by name.
        const isStaleCard = !rewritten && extensionOf(note.path) === 'canvas' && relocation.moves.has(old);
        wrong ||= wanted !== null && (isStaleCard || relocation.real[1].resolve(target, moved(note.path)) !== wanted);
        if (++links % 256 === 0 && pacer.due()) await pacer.pause();
      }
      if (wrong) this.transaction.debts.set(moved(note.path), debts);
      else this.transaction.debts.delete(moved(note.path));
      if (pacer.due()) await pacer.pause();
    }
  }

  private *repair(relocation: Relocation, note: Entry, result: Relinked): Steps<[string, string][] | undefined> {
    const path = relocation.moves.get(note.path) ?? note.path;
    const texts: [string, string][] = [];
    const rewrite = (text: string): Steps<string> =>
      relink(path, text, ({ target, style }) => {
        let fresh = style === 'file-card' ? relocation.moves.get(target) : retarget(relocation, note, target);
        const wanted = fresh === undefined ? undefined : relocation.seen[1].resolve(fresh, path);
        if (fresh && wanted && this.transaction.wouldTell(path, wanted, target, fresh)) {
          if (!result.leftToOwner.includes(path)) result.leftToOwner.push(path);
          fresh = undefined;
        }
        texts.push([target, fresh ?? target]);
        return fresh;
      });
    return (yield* stageRepair(this.transaction, path, rewrite, result)) ? texts : undefined;
  }
}

/** Rewrites the links of a visible note, if they need it and the caller may. Enters the note in `result`. */
export function* stageRepair(
  transaction: Transaction,
  path: string,
  rewrite: (text: string) => Steps<string>,
  result: Relinked,
): Steps<boolean> {
  const found = transaction.find(path);
  if (!('opened' in found)) return false;
  const before = found.opened.bytes;
  const text = yield* decodeInSteps(before);
  const relinked = yield* rewrite(text);
  if (relinked === text) return false;
  const after = yield* encodeInSteps(relinked);
  const altersCode = (): Steps<boolean> =>
    transaction.code.addsCodeInSteps({ path, bytes: after }, [{ path, bytes: before }]);
  if (!transaction.may(path, 'write') || !isUtf8(before) || (yield* altersCode())) {
    result.leftToOwner.push(path);
    return false;
  }
  yield* parseAhead({ path, bytes: after });
  transaction.stage.update({ ...found.file, bytes: before }, after);
  result.repaired.push(path);
  return true;
}

function affects(relocation: Relocation, note: Entry, target: string): boolean {
  return target !== '' && (relocation.moves.has(note.path) || relocation.keys.has(linkKey(target)));
}

/** New text for a link that would no longer lead where the caller saw it lead. */
function retarget(relocation: Relocation, note: Entry, target: string): string | undefined {
  if (!affects(relocation, note, target)) return undefined;
  const { moves, seen, targets } = relocation;
  const from = moves.get(note.path) ?? note.path;
  const fresh = remember(targets, `${parentOf(note.path)}\0${parentOf(from)}\0${target}`, () => {
    const before = seen[0].resolve(target, note.path);
    if (before === undefined) return null;
    const wanted = moves.get(before) ?? before;
    if (seen[1].resolve(target, from) === wanted) return null;
    return spellTarget(seen[1], wanted, from, target, isImplicitlyRelative(target, note.path, before));
  });
  return fresh ?? undefined;
}
