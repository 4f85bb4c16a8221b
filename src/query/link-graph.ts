import { linkKey } from '../base/paths';
import type { Entry } from '../index/entry';
import type { Reader } from '../index/visible-index';
import type { Link } from '../markdown/note';
import { COST, type Budget } from './budget';
import { linkTo } from './link-text';
import { FileValue, LinkValue, type List } from './values';

/** Up to this many, things are looked up one by one. Beyond it, one pass over all of them is cheaper. */
const FEW = 16;

interface Incoming {
  links: LinkValue[];
  sources: Set<string>;
}

/** The links among visible files. Each answer is worked out once for a query, however many rows ask for it. */
export class LinkGraph {
  /** Set while compiling, when rows will ask for backlinks that differ from row to row. */
  needsManyBacklinks = false;
  private readonly incoming = new Map<string, Incoming>();
  private readonly outgoing = new Map<string, { links: readonly LinkValue[]; targets?: Set<string> }>();
  private readonly timesAsked = new Map<string, number>();

  constructor(
    private readonly reader: Reader,
    private readonly budget: Budget,
  ) {}

  /**
   * Looking up one file's backlinks resolves every link to its name. For a name that files share, such as
   * `index.md`, that is done here once for all of them.
   */
  async prepare(files: readonly Entry[]): Promise<void> {
    if (!this.needsManyBacklinks) return;
    const counts = new Map<string, number>();
    await this.budget.each(files, ({ path }) => void increment(counts, linkKey(path)));
    const shared = new Set<string>();
    for (const [key, count] of counts) if (count > 1) shared.add(key);
    if (shared.size === 0) return;
    await this.budget.each(files, ({ path }) => {
      if (shared.has(linkKey(path))) this.incoming.set(path, { links: [], sources: new Set() });
    });
    await this.budget.each(files, (source) => {
      this.budget.spend(source.note.links.length * COST.call);
      for (const { target } of source.note.links) {
        const file = target !== '' && shared.has(linkKey(target)) && this.resolve(new LinkValue(target, source.path));
        const found = file && this.incoming.get(file.path);
        if (found) addSource(found, source);
      }
    });
  }

  resolve(reference: LinkValue | FileValue): Entry | undefined {
    if (reference instanceof FileValue || reference.entry) return reference.entry;
    const { target, from } = reference;
    this.budget.spend(COST.link + target.length);
    return this.reader.resolve(target, from);
  }

  /** Equal for references to one file, and for unresolved links with one target. No path starts with `/`. */
  identity(reference: LinkValue | FileValue): string {
    if (reference instanceof FileValue) return reference.entry.path;
    return (reference.identity ??= this.resolve(reference)?.path ?? `/${reference.target}`);
  }

  /** The note's links to other files, embeds and links in properties included. */
  links(entry: Entry): List {
    return this.linksFrom(entry).links;
  }

  embeds(entry: Entry): List {
    return this.convert(entry, true);
  }

  /** One link for each file that links here, in path order. */
  backlinks(path: string): List {
    return this.linksInto(path).links;
  }

  sources(path: string): Entry[] {
    return this.linksInto(path).links.map(({ entry }) => entry as Entry);
  }

  /** The identities of a note's links. */
  linksOut(source: Entry): ReadonlySet<string> {
    const found = this.linksFrom(source);
    return (found.targets ??= new Set(found.links.map((link) => this.identity(link))));
  }

  /** A target that many rows ask about is answered from its backlinks, without resolving the links of every row. */
  hasLink(source: Entry, target: LinkValue | FileValue): boolean {
    const identity = this.identity(target);
    if (identity.startsWith('/')) {
      if (source.note.links.length <= FEW && !source.note.links.some((link) => `/${link.target}` === identity))
        return false;
    } else if (this.incoming.has(identity) || increment(this.timesAsked, identity) > FEW) {
      return this.linksInto(identity).sources.has(source.path);
    }
    return this.linksOut(source).has(identity);
  }

  private linksFrom(entry: Entry): { links: readonly LinkValue[]; targets?: Set<string> } {
    if (entry.note.links.length <= FEW) return { links: this.convert(entry, false) };
    let found = this.outgoing.get(entry.path);
    if (!found) this.outgoing.set(entry.path, (found = { links: this.convert(entry, false) }));
    return found;
  }

  private convert(source: Entry, embedsOnly: boolean): LinkValue[] {
    this.budget.spend(source.note.links.length * COST.call);
    return linksInOrder(source.note.links)
      .filter((link) => link.target !== '' && (link.embed || !embedsOnly))
      .map((link) => new LinkValue(link.target, source.path, link.subpath, { source, link }));
  }

  private linksInto(path: string): Incoming {
    let found = this.incoming.get(path);
    if (!found) {
      this.incoming.set(path, (found = { links: [], sources: new Set() }));
      const backlinks = this.reader.backlinks(path);
      for (const { source } of backlinks) addSource(found, source);
      this.budget.spend(COST.link + backlinks.length / 2 + found.links.length * COST.call);
    }
    return found;
  }
}

/** As Obsidian lists them: those in properties, those in the text, then embeds. */
export function linksInOrder(links: readonly Link[]): readonly Link[] {
  const isEmbed = ({ embed, property }: Link) => embed && property === undefined;
  return links.some(isEmbed) ? [...links.filter((link) => !isEmbed(link)), ...links.filter(isEmbed)] : links;
}

function addSource({ links, sources }: Incoming, source: Entry): void {
  if (sources.has(source.path)) return;
  sources.add(source.path);
  links.push(linkTo(source, { source }));
}

function increment(counts: Map<string, number>, key: string): number {
  const count = (counts.get(key) ?? 0) + 1;
  counts.set(key, count);
  return count;
}
