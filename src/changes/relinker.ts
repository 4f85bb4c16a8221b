import { isUtf8 } from 'node:buffer';
import { setImmediate } from 'node:timers/promises';
import { append } from '../base/lists';
import { Pacer } from '../base/pace';
import { comparePaths, extensionOf, invalidPath, linkKey } from '../base/paths';
import type { Entry } from '../index/entry';
import type { Namesakes } from '../index/resolve';
import type { Step } from '../journal/change';
import type { OwedLinks } from '../journal/proposals';
import { netMoves } from '../journal/steps';
import { relink } from '../markdown/relink';
import { LinkWorld, resolverOf, type Resolver } from './link-world';
import { isImplicitlyRelative, spellTarget } from './spell';
import type { Transaction } from './transaction';

export interface Relinked {
  /** Notes whose links were rewritten. */
  repaired: string[];
  /** Visible notes whose links need a repair that the caller may not make. */
  leftToOwner: string[];
}

/** For each link text in a note, where each link with that text must really lead. */
type Debts = Map<string, (string | null)[]>;

/** One move of one or more files, with links resolved before and after it, in the caller's view and in truth. */
interface Shift {
  moves: ReadonlyMap<string, string>;
  keys: ReadonlySet<string>;
  seenAfter: Namesakes;
  seen: [before: Resolver, after: Resolver];
  real: [before: Resolver, after: Resolver];
}

/**
 * Moves files on a stage and keeps every link leading where it did. What the caller's own steps do depends only on
 * its view. Whatever that leaves wrong in truth is kept as a debt, for the owner.
 */
export class Relinker {
  private debts: Map<string, Debts>;

  constructor(
    private readonly transaction: Transaction,
    owed: OwedLinks = [],
  ) {
    this.debts = new Map(owed.map(([note, targets]) => [note, new Map(targets)]));
  }

  get owed(): OwedLinks {
    const remaining = [...this.debts].filter(([note]) => this.transaction.stage.overlay.get(note) !== null);
    return remaining.map(([note, debts]) => [note, [...debts]]);
  }

  async visibleBelow(folder: string): Promise<string[]> {
    return (await LinkWorld.of(this.transaction)).visibleBelow(folder);
  }

  async move(moves: ReadonlyMap<string, string>): Promise<Relinked> {
    const { transaction } = this;
    const { world, shift, notes } = await this.survey(moves);
    const pacer = new Pacer();
    for (const [from, to] of moves) {
      transaction.need(to, ['write', 'read']);
      const held = transaction.hold(from, 'delete');
      transaction.checkArrival(held, to);
      const place = await transaction.vacancy(to, from);
      if (place.path !== to)
        throw invalidPath(`${JSON.stringify(to)} is reached through a link. Choose another folder.`);
      transaction.stage.move(held.file, place);
      if (pacer.due()) await pacer.pause();
    }
    const result: Relinked = { repaired: [], leftToOwner: [] };
    await this.settle(shift, notes, (note) => (world.sees(note) ? this.repair(shift, note, result) : undefined));
    return result;
  }

  /**
   * Notes the links that recorded moves will break, and repairs nothing. Call before the steps are staged. Left out are
   * the notes that the steps themselves put right, and those in `settled`.
   */
  async expect(steps: readonly Step[], settled: readonly string[] = []): Promise<void> {
    const moves = netMoves(steps);
    if (moves.size === 0) return;
    const except = new Set(settled);
    const origins = new Map([...moves].map(([from, to]) => [to, from]));
    const pacer = new Pacer();
    for (const step of steps) {
      for (const path of step.kind === 'move' ? [] : [step.path, origins.get(step.path) ?? []].flat()) {
        if (step.kind !== 'update' || this.transaction.stage.read(path)?.bytes?.equals(step.before)) except.add(path);
      }
      if (pacer.due()) await pacer.pause();
    }
    const { shift, notes } = await this.survey(moves);
    await this.settle(
      shift,
      notes.filter(({ path }) => !except.has(path)),
      () => undefined,
    );
  }

  private async survey(moves: Shift['moves']): Promise<{ world: LinkWorld; shift: Shift; notes: Entry[] }> {
    // Two turns of the event loop span one poll, in which the watcher reports a link that was saved just now.
    await setImmediate();
    await setImmediate();
    const world = await LinkWorld.of(this.transaction);
    const keys = new Set([...moves].flat().map(linkKey));
    const seenAfter = world.namesakes('seen', moves);
    const seen: Shift['seen'] = [resolverOf(world.namesakes('seen')), resolverOf(seenAfter)];
    const real: Shift['real'] = [resolverOf(world.namesakes('real')), resolverOf(world.namesakes('real', moves))];
    const notes = world.linkers(keys);
    for (const from of moves.keys()) {
      const entry = world.get(from);
      if (entry?.note.links.length) notes.add(entry);
    }
    return {
      world,
      shift: { moves, keys, seenAfter, seen, real },
      notes: [...notes].sort((a, b) => comparePaths(a.path, b.path)),
    };
  }

  /** `repair` gives each link's text before and after, for a note that it rewrote. */
  private async settle(
    shift: Shift,
    notes: Entry[],
    repair: (note: Entry) => [string, string][] | undefined,
  ): Promise<void> {
    const moved = (path: string): string => shift.moves.get(path) ?? path;
    const earlier = this.debts;
    const follow = (debts: Debts): Debts =>
      new Map([...debts].map(([target, all]) => [target, all.map((to) => to && moved(to))]));
    this.debts = new Map([...earlier].map(([note, debts]) => [moved(note), follow(debts)]));
    const pacer = new Pacer();
    for (const note of notes) {
      const rewritten = repair(note);
      const debts: Debts = new Map();
      const counts = new Map<string, number>();
      let wrong = false;
      for (const [old, target] of rewritten ?? note.note.links.map(({ target }) => [target, target] as const)) {
        const owed = nextOf(earlier.get(note.path), counts, old);
        const before = owed ?? (affects(shift, note, old) ? shift.real[0](old, note.path) : undefined);
        const wanted = before === undefined ? null : moved(before);
        append(debts, target, wanted);
        // A canvas card names its file by the exact path, where a link would still find it by name.
        const isStaleCard = !rewritten && extensionOf(note.path) === 'canvas' && shift.moves.has(old);
        wrong ||= wanted !== null && (isStaleCard || shift.real[1](target, moved(note.path)) !== wanted);
      }
      if (wrong) this.debts.set(moved(note.path), debts);
      else this.debts.delete(moved(note.path));
      if (pacer.due()) await pacer.pause();
    }
  }

  private repair(shift: Shift, note: Entry, result: Relinked): [string, string][] | undefined {
    const { transaction } = this;
    const path = shift.moves.get(note.path) ?? note.path;
    const found = transaction.find(path);
    if (!('opened' in found)) return undefined;
    const before = found.opened.bytes;
    const text = before.toString();
    const texts: [string, string][] = [];
    const relinked = relink(path, text, ({ target, style }) => {
      const fresh = style === 'file-card' ? shift.moves.get(target) : retarget(shift, note, target);
      texts.push([target, fresh ?? target]);
      return fresh;
    });
    if (relinked === text) return undefined;
    const after = Buffer.from(relinked);
    const altersCode = (): boolean => transaction.code.addsCode({ path, bytes: after }, [{ path, bytes: before }]);
    if (!transaction.may(path, 'write') || !isUtf8(before) || altersCode()) {
      result.leftToOwner.push(path);
      return undefined;
    }
    transaction.stage.update({ ...found.file, bytes: before }, after);
    result.repaired.push(path);
    return texts;
  }
}

function affects(shift: Shift, note: Entry, target: string): boolean {
  return target !== '' && (shift.moves.has(note.path) || shift.keys.has(linkKey(target)));
}

/** New text for a link that would no longer lead where the caller saw it lead. */
function retarget(shift: Shift, note: Entry, target: string): string | undefined {
  const before = affects(shift, note, target) ? shift.seen[0](target, note.path) : undefined;
  if (before === undefined) return undefined;
  const wanted = shift.moves.get(before) ?? before;
  const from = shift.moves.get(note.path) ?? note.path;
  if (shift.seen[1](target, from) === wanted) return undefined;
  return spellTarget(shift.seenAfter, wanted, from, target, isImplicitlyRelative(target, note.path, before));
}

/** Where the next link with this text must lead. `counts` keeps the place. */
export function nextOf(debts: Debts | undefined, counts: Map<string, number>, target: string): string | undefined {
  const wanted = debts?.get(target);
  if (!wanted) return undefined;
  const count = counts.get(target) ?? 0;
  counts.set(target, count + 1);
  return wanted[Math.min(count, wanted.length - 1)] ?? undefined;
}
