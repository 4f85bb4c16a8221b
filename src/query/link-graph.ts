import type { Entry } from '../index/entry';
import type { Reader } from '../index/visible-index';
import type { Link } from '../markdown/note';
import { COST, type Budget } from './budget';
import { Column } from './column';
import { linkTo } from './link-text';
import { FileValue, LinkValue, type List } from './values';

/** A list of up to this many links is made again when a row asks for it. A longer one is kept for the query. */
const FEW = 16;

/** The links among visible files, for one query. What it charges never depends on what the index had at hand. */
export class LinkGraph {
  private backlinkTo?: Column<LinkValue>;
  private readonly incoming = new Map<Entry, List>();
  private readonly sourcePaths = new Map<string, ReadonlySet<string>>();
  private readonly outgoing = new Map<string, { links: readonly LinkValue[]; targets?: Set<string> }>();

  constructor(
    private readonly reader: Reader,
    private readonly budget: Budget,
  ) {}

  resolve(reference: LinkValue | FileValue): Entry | undefined {
    if (reference instanceof FileValue || reference.entry) return reference.entry;
    const { target, from, identity } = reference;
    this.budget.spend(identity === undefined ? COST.link + target.length : COST.call);
    return identity === undefined ? this.reader.resolve(target, from) : this.reader.get(identity);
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
    return this.basesLinks(entry, true);
  }

  /**
   * Makes values of a note's links from `start` to `end`, leaving out those that `make` gives nothing for. They come as
   * Obsidian lists them: those in properties, those in the text, then embeds.
   */
  convert<Made extends LinkValue>(
    source: Entry,
    make: (link: Link) => Made | undefined,
    start = 0,
    end = source.note.links.length,
  ): Made[] {
    this.budget.spend((end - start + 1) * COST.call);
    const targets = this.reader.targetsOf(source);
    const [links, embeds]: [Made[], Made[]] = [[], []];
    for (let at = start; at < end; at++) {
      const link = source.note.links[at] as Link;
      const value = make(link);
      if (!value) continue;
      value.identity = targets[at]?.path ?? `/${link.target}`;
      (link.embed && link.property === undefined ? embeds : links).push(value);
    }
    return embeds.length > 0 ? links.concat(embeds) : links;
  }

  /** The files that link here, in path order. */
  sources(file: Entry): readonly Entry[] {
    const sources = this.reader.sourcesOf(file);
    this.budget.spend(COST.link + sources.length * COST.call);
    return sources;
  }

  /** One link for each of `sources`. */
  backlinks(file: Entry): List {
    let links = this.incoming.get(file);
    if (!links) {
      const column = (this.backlinkTo ??= Column.of('backlink', backlinkTo));
      links = this.sources(file).map((source) => column.get(source));
      if (links.length > FEW) this.incoming.set(file, links);
    }
    return links;
  }

  /** The identities of a note's links. */
  linksOut(source: Entry): ReadonlySet<string> {
    const found = this.linksFrom(source);
    return (found.targets ??= new Set(found.links.map((link) => this.identity(link))));
  }

  hasLink(source: Entry, target: LinkValue | FileValue): boolean {
    const identity = this.identity(target);
    let paths = this.sourcePaths.get(identity);
    const file = paths || identity.startsWith('/') ? undefined : this.resolve(target);
    if (file) this.sourcePaths.set(identity, (paths = new Set(this.sources(file).map(({ path }) => path))));
    if (paths) return paths.has(source.path);
    const { links } = source.note;
    const mayHave = links.length > FEW || links.some((link) => `/${link.target}` === identity);
    return mayHave && this.linksOut(source).has(identity);
  }

  private linksFrom(entry: Entry): { links: readonly LinkValue[]; targets?: Set<string> } {
    if (entry.note.links.length <= FEW) return { links: this.basesLinks(entry, false) };
    let found = this.outgoing.get(entry.path);
    if (!found) this.outgoing.set(entry.path, (found = { links: this.basesLinks(entry, false) }));
    return found;
  }

  private basesLinks(source: Entry, embedsOnly: boolean): LinkValue[] {
    return this.convert(source, (link) => {
      const counts = link.target !== '' && (link.embed || !embedsOnly);
      return counts ? new LinkValue(link.target, source.path, link.subpath, { source, link }) : undefined;
    });
  }
}

function backlinkTo(source: Entry): LinkValue {
  return linkTo(source, { source });
}
