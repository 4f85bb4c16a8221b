import { GateError } from '../base/errors';
import { append } from '../base/lists';
import { runPaced, type Steps } from '../base/pace';
import { comparePaths, invalidPath, linkKey } from '../base/paths';
import type { Entry } from '../index/entry';
import type { LinkResolver } from '../index/resolve';
import { readdress, type Address, type LinkStyle } from '../markdown/relink';
import { nextPlace, withSubpath, type Debts, type Place } from './debts';
import { stageRepair, type Relinked } from './relinker';
import { isImplicitlyRelative, spellTarget } from './spell';
import { StagedLinks } from './staged-links';
import type { Transaction } from './transaction';

/** How a change to one note alters where the links to it must lead. */
export interface Redirect {
  /** The note whose headings or blocks change, or leave it. */
  source: string;
  /** The note that takes in some of its text, or with `merges` all of it. */
  target?: string;
  merges?: boolean;
  /** Where a link to `source` with this subpath must lead. */
  follow(subpath: string): Followed;
}

export interface Followed {
  subpath: string;
  /** Whether that is in the target. */
  leaves?: boolean;
  /** Whether an earlier heading of the same name captures the link there. */
  isCaptured?: boolean;
}

type Resolvers = [before: LinkResolver, after: LinkResolver];

/**
 * Keeps links leading to text that is renamed or changes notes. As with a move, what the caller's own steps do depends
 * only on its view, and whatever that leaves wrong in truth becomes a debt for the owner.
 */
export class Redirection {
  /** The subpaths of the visible links that now lead to a namesake of their heading. */
  readonly captured = new Set<string>();
  /** The targets, as now spelled, of the links that led from one of the two notes to the other, and now to their own. */
  readonly inward = new Set<string>();
  readonly #transaction: Transaction;
  readonly #links: StagedLinks;
  readonly #redirect: Redirect;
  readonly #seen: Resolvers;
  readonly #real: Resolvers;

  private constructor(transaction: Transaction, links: StagedLinks, redirect: Redirect) {
    const { source, target, merges } = redirect;
    const moves = new Map(target === undefined ? [] : [[merges ? source : target, target]]);
    this.#transaction = transaction;
    this.#links = links;
    this.#redirect = redirect;
    this.#seen = [links.resolver('seen'), links.resolver('seen', moves)];
    this.#real = [links.resolver('real'), links.resolver('real', moves)];
  }

  /** Call before either note is changed. */
  static async of(transaction: Transaction, redirect: Redirect): Promise<Redirection> {
    const source = transaction.openFor(redirect.source, redirect.merges ? 'delete' : 'write').file.path;
    const found = redirect.target === undefined ? {} : transaction.find(redirect.target);
    if ('file' in found && (found.file.path !== redirect.target || source !== redirect.source))
      throw invalidPath('One of the two notes is reached through a link, so text cannot be moved between them.');
    return new Redirection(transaction, await StagedLinks.current(transaction), { ...redirect, source });
  }

  /** Text of the source or the target, with links that lead where they did once it stands in `home`. */
  rewrite(text: string, writtenIn: 'source' | 'target', home = writtenIn): Promise<string> {
    const pathOf = (note: 'source' | 'target'): string => this.#redirect[note] ?? '';
    return runPaced(readdress(pathOf(home), text, (link) => this.#readdressed(link, pathOf(writtenIn), pathOf(home))));
  }

  /** Repairs the links in all other notes. */
  async repairOthers(): Promise<Relinked> {
    const notes = await this.#links.linkers(new Set([linkKey(this.#redirect.source)]));
    return runPaced(this.#repairOthers([...notes]));
  }

  *#repairOthers(notes: Entry[]): Steps<Relinked> {
    const { source, target } = this.#redirect;
    const result: Relinked = { repaired: [], leftToOwner: [] };
    for (const note of notes.sort((a, b) => comparePaths(a.path, b.path))) {
      if (note.path === source || note.path === target) continue;
      const unchanged = this.#links.linksOf(note).map((link): [Address, Address] => [link, link]);
      const repaired = this.#links.sees(note) ? yield* this.#repair(note, result) : undefined;
      yield* this.#noteDebts(note.path, repaired ?? unchanged);
      yield;
    }
    return result;
  }

  /** Gives each link's address before and after, if the note was rewritten. */
  *#repair({ path }: Entry, result: Relinked): Steps<[Address, Address][] | undefined> {
    const addresses: [Address, Address][] = [];
    const change = (link: Address & { style: LinkStyle }): Address => {
      const fresh = this.#readdressed(link, path, path);
      addresses.push([link, fresh]);
      return fresh;
    };
    return (yield* stageRepair(this.#transaction, path, (text) => readdress(path, text, change), result))
      ? addresses
      : undefined;
  }

  #readdressed(link: Address & { style: LinkStyle }, from: string, home: string): Address {
    const [before, after] = this.#seen;
    const old = before.resolve(link.target, from);
    if (old === undefined || (old !== this.#redirect.source && from === home)) return link;
    const { path, subpath, isCaptured } = this.#followed({ path: old, subpath: link.subpath });
    if (isCaptured) this.captured.add(subpath);
    if (link.style === 'file-card') return { target: path === old ? link.target : path, subpath };
    const model = link.target || (link.style === 'markdown' ? 'note.md' : 'note');
    const target =
      after.resolve(link.target, home) === path
        ? link.target
        : spellTarget(after, path, home, model, isImplicitlyRelative(link.target, from, old));
    if (path === home && old !== from) this.inward.add(target);
    // A link with no file part cannot do without its heading.
    return target === '' && subpath === '' ? link : { target, subpath };
  }

  #followed(place: Place): Place & Followed {
    const { source, target = source } = this.#redirect;
    if (place.path !== source) return place;
    const followed = this.#redirect.follow(place.subpath);
    return { path: followed.leaves ? target : source, ...followed };
  }

  *#noteDebts(note: string, addresses: readonly [Address, Address][]): Steps {
    const [before, after] = this.#real;
    const earlier = this.#transaction.debts.get(note);
    const [debts, counts] = [new Map() as Debts, new Map<string, number>()];
    let wrong = false;
    for (const [old, link] of addresses) {
      const path = before.resolve(old.target, note);
      const led = nextPlace(earlier, counts, old) ?? (path === undefined ? path : { path, subpath: old.subpath });
      const wanted = led && this.#followedIfPossible(led);
      const isWrong = wanted && (wanted.subpath !== link.subpath || wanted.path !== after.resolve(link.target, note));
      append(debts, withSubpath(link.target, link.subpath), isWrong ? withSubpath(wanted.path, wanted.subpath) : null);
      wrong ||= !!isWrong;
      yield;
    }
    if (wrong) this.#transaction.debts.set(note, debts);
    else this.#transaction.debts.delete(note);
  }

  /** A link that cannot follow refuses the change only if the caller sees it. */
  #followedIfPossible(place: Place): Place {
    try {
      return this.#followed(place);
    } catch (error) {
      if (error instanceof GateError) return place;
      throw error;
    }
  }
}
