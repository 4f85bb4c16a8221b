import { LONG_BYTES } from '../base/bytes';
import { invalidArgument } from '../base/errors';
import { filterInSteps, runPaced } from '../base/pace';
import { shownName } from '../base/paths';
import { ownCopy } from '../base/unicode';
import type { Entry } from '../index/entry';
import type { Reader } from '../index/visible-index';
import { Budget } from './budget';
import { Column } from './column';
import { LinkGraph } from './link-graph';
import { Properties } from './properties';
import { Warnings } from './warnings';

/** All that a query can know. It sees files through `reader` alone. */
export interface Environment {
  reader: Reader;
  now: number;
  /** The vault's declared property types, by name. */
  propertyTypes: Readonly<Record<string, string>>;
  /** For a caller that runs many queries, and adds up what they spend. */
  budget?: Budget;
}

/** The visible files during one query. Nothing in it outlives the query. */
export class QueryContext {
  readonly reader: Reader;
  readonly files: readonly Entry[];
  readonly now: number;
  readonly budget: Budget;
  readonly warnings: Warnings;
  readonly properties: Properties;
  readonly graph: LinkGraph;
  /** The names of the fields and methods that the query spells out. */
  readonly members = new Set<unknown>();
  /** The formats that dates have been given so far. */
  readonly dateFormats = new Set<string>();
  /** The paths of the notes whose values may be in the answer. */
  readonly shown = new Set<string>();
  /** False while values only choose or order rows. */
  showing = true;
  private names?: Column<string>;

  constructor(
    { reader, now, propertyTypes, budget }: Environment,
    /** The file that `this` stands for. */
    readonly self: Entry | undefined,
  ) {
    this.reader = reader;
    this.now = now;
    this.files = filesOf(reader);
    this.budget = budget ?? new Budget(this.files.length);
    this.warnings = new Warnings(this.budget);
    this.properties = new Properties(propertyTypes, this.budget, this.warnings, (entry) => this.reading(entry));
    this.graph = new LinkGraph(reader, this.budget);
  }

  /** Gives `entry` back, and adds it to `shown` unless the value read from it only chooses or orders rows. */
  reading(entry: Entry): Entry {
    if (this.showing) this.shown.add(entry.path);
    return entry;
  }

  /** Any row may lead to one of these, and a row cannot pause. So what it needs of them is worked out beforehand. */
  longNotes(): Promise<readonly Entry[]> {
    const isLong = ({ size, text }: Entry): boolean => size > LONG_BYTES && text !== '';
    return this.reader.remembered('long notes', () => runPaced(filterInSteps(filesOf(this.reader), isLong)));
  }

  /** Resolves the links of long notes with pauses. */
  async prepareLinks(): Promise<void> {
    for (const entry of await this.longNotes()) await runPaced(this.reader.targetsInSteps(entry));
  }

  /** `file.name`. */
  nameOf(entry: Entry): string {
    return (this.names ??= Column.of('name', ownName)).get(entry);
  }

  requireSelf(): Entry {
    if (this.self) return this.self;
    throw invalidArgument('The query uses `this`. Pass the path of the note that it stands for as "this".');
  }

  /** Where links that an expression spells out are resolved from. */
  get origin(): string {
    return this.self?.path ?? '';
  }
}

function filesOf(reader: Reader): readonly Entry[] {
  return reader.remembered('files', () => reader.files());
}

function ownName({ path }: Entry): string {
  return ownCopy(shownName(path));
}
