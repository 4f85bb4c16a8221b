import { append } from '../base/lists';
import type { Steps } from '../base/pace';
import { extensionOf, nameOf } from '../base/paths';
import { DAY_MS } from '../base/time';
import type { Access } from '../policy/access';
import { Census } from './census';
import type { Arrival, Pass } from './pass';
import { isKeptFrom, isKeptFromAnyone, originOf, type FileRecord } from './records';
import { resembles } from './resemblance';

const MOST_CANDIDATES = 8;
/** A file that went this recently may be the first half of a rename. */
const RENAME_MS = DAY_MS;

interface Suspect {
  arrival: Arrival;
  record: FileRecord;
  /** The hidden files that it may come from, the likeliest first. */
  sources: FileRecord[];
}

/** Holds the arrivals that are a hidden file moved, copied or lightly edited. Only text that is secret counts. */
export class ContentJudge {
  private readonly known: FileRecord[] = [];
  private readonly unjudged = new Set<FileRecord>();
  private readonly census = new Census(this.known);
  private readonly byKey = new Map<string | number, FileRecord[]>();

  constructor(private readonly pass: Pass) {}

  /** @param others Files that are not judged by their content, but that `isShownElsewhere` will be asked about. */
  *judge(arrivals: readonly Arrival[], others: readonly { path: string }[]): Steps {
    const records = [...arrivals, ...others].map(({ path }) => this.pass.get(path) as FileRecord);
    yield* this.gather(new Set(records.flatMap(twinKeysOf)));
    yield* this.census.count(records.flatMap(({ print }) => print?.pieces ?? []));
    const suspects: Suspect[] = [];
    for (const [index, arrival] of arrivals.entries()) {
      const record = records[index] as FileRecord;
      const sources = this.candidates(arrival, record);
      if (sources.length > 0) suspects.push({ arrival, record, sources });
      yield;
    }
    yield* this.census.count(suspects.flatMap(({ sources }) => sources.flatMap(({ print }) => print?.pieces ?? [])));
    for (const suspect of suspects) {
      let from: string | undefined;
      const agents = this.pass.rules.agents((caller) => {
        if (isKeptFrom(suspect.record, caller.agent)) return false;
        const source = suspect.sources.find((candidate) => this.comesFrom(suspect, candidate, caller));
        from ??= source && originOf(source);
        return source !== undefined;
      });
      if (from !== undefined) this.pass.hold(suspect.record.path, { agents, from });
      yield;
    }
  }

  isShownElsewhere(record: FileRecord, caller: Access): boolean {
    return this.isShown(record, (other) => other.path !== record.path && this.shows(other, record, caller));
  }

  /** Finds the files that arrivals are compared with, and those among them that have one of these keys. */
  private *gather(keys: Set<string | number>): Steps {
    const { pass } = this;
    for (const [index, now] of pass.all().entries()) {
      // An arrival can be a source if it is hidden from somebody. Only the version that it replaced can vouch for a text.
      const isArrival = now.gone === undefined && pass.arrivals.has(now.path);
      if (isArrival) this.unjudged.add(now);
      for (const record of isArrival ? [pass.before(now.path), isKeptFromAnyone(now) ? now : undefined] : [now]) {
        if (!record) continue;
        this.known.push(record);
        for (const key of keysOf(record)) if (keys.has(key)) append(this.byKey, key, record);
      }
      if (index % 256 === 0) yield;
    }
  }

  /** Whether one of the files that `shows` accepts holds all of this one's text. */
  private isShown(record: FileRecord, shows: (other: FileRecord) => boolean): boolean {
    const { print } = record;
    const isSure = (twin: FileRecord): boolean =>
      Boolean(twin.print && print) || nameOf(twin.path) === nameOf(record.path);
    if (this.twinsOf(record).some((twin) => isSure(twin) && shows(twin))) return true;
    if (!print?.pieces.length || print.pieces.some((piece) => this.census.holdersOf(piece)?.some(shows) === false)) {
      return false;
    }
    return this.known.some((other) => print.pieces.every((piece) => other.print?.has(piece)) && shows(other));
  }

  private twinsOf(record: FileRecord): FileRecord[] {
    return twinKeysOf(record)
      .flatMap((key) => this.byKey.get(key) ?? [])
      .filter((other) => isTwin(record, other));
  }

  private candidates({ previous }: Arrival, record: FileRecord): FileRecord[] {
    const mayBeSource = (other: FileRecord): boolean =>
      isKeptFromAnyone(other) && (other.path !== record.path || (other.gone !== undefined && other.hold !== undefined));
    const shared = new Map<FileRecord, number>();
    for (const piece of record.print?.pieces ?? []) {
      if (previous?.gone === undefined && previous?.print?.has(piece)) continue;
      for (const holder of this.census.holdersOf(piece) ?? []) shared.set(holder, (shared.get(holder) ?? 0) + 1);
    }
    const near = [...shared].filter(([other]) => mayBeSource(other)).sort((a, b) => b[1] - a[1]);
    // Of several files with the same content, the one that has just gone, or else has the same name, is the source.
    const rank = (other: FileRecord): number =>
      Number(nameOf(other.path) === nameOf(record.path)) * 2 + Number(other.gone === this.pass.time);
    const twins = this.twinsOf(record)
      .filter(mayBeSource)
      .sort((a, b) => rank(b) - rank(a));
    const audiences = new Map(twins.reverse().map((twin) => [String([twin.hiddenFrom, twin.hold?.agents]), twin]));
    return [
      ...[...audiences.values()].sort((a, b) => rank(b) - rank(a)),
      ...near.slice(0, MOST_CANDIDATES).map(([other]) => other),
    ];
  }

  private comesFrom({ arrival, record }: Suspect, source: FileRecord, caller: Access): boolean {
    if (!isKeptFrom(source, caller.agent)) return false;
    // What an agent wrote without sight of the source is its own. To hold a right guess would confirm it.
    const guess = arrival.expected && isKeptFrom(source, arrival.expected.agent) ? arrival.expected : undefined;
    if (guess && arrival.fits) return false;
    const shows = (other: FileRecord): boolean => this.shows(other, record, caller, source);
    if (isTwin(record, source)) return !this.isShown(record, shows);
    if (!record.print || !source.print) return false;

    const earlier = arrival.previous && shows(arrival.previous) ? arrival.previous.print : undefined;
    const isEdit = earlier?.holdsMostOf(record.print) ?? false;
    const reach = Math.min(record.print.reach, source.print.reach, earlier && isEdit ? earlier.reach : Infinity);
    const isSecret = (piece: number): boolean =>
      !earlier?.has(piece) && !guess?.print?.has(piece) && this.census.holdersOf(piece)?.some(shows) === false;
    return resembles(record.print, source.print, {
      reach,
      isSecret,
      isBoilerplate: (piece) => this.census.isBoilerplate(piece),
      isNewFile: !earlier || earlier.isBlank,
      isLikelyMove: nameOf(source.path) === nameOf(record.path) || this.pass.time - (source.gone ?? 0) < RENAME_MS,
    });
  }

  /** Whether `other` shows the caller its text, as far as the judging of `record` against `source` goes. */
  private shows(other: FileRecord, record: FileRecord, caller: Access, source?: FileRecord): boolean {
    if (this.unjudged.has(other)) return false;
    // An earlier version counts even if a tag or a rule hid it, since taking those away is how an owner shows a note.
    const isEarlier = other.path === record.path && !other.hold;
    if (!isEarlier && (other.size === 0 || isKeptFrom(other, caller.agent) || !caller.allows('read', other.path)))
      return false;
    if (other.gone === undefined) return true;
    // A file that went as the source came was moved out of sight, and its text is secret now.
    return (isEarlier || other.gone === this.pass.time) && (source?.since ?? 0) < other.gone;
  }
}

/** What a record can be found by. */
function keysOf({ print, size }: FileRecord): (string | number)[] {
  return size === 0 || print?.isBlank ? [] : [print?.hash ?? `unread ${size}`, size];
}

/** What finds its possible twins. The size counts only where one of the two files has not been read. */
function twinKeysOf({ print, size }: FileRecord): (string | number)[] {
  return size === 0 || print?.isBlank ? [] : print ? [print.hash, `unread ${size}`] : [size];
}

/**
 * A file that has not been read, such as one still in the cloud, is known by its size with its name or its time. If it
 * went before it was read, its size and its extension are enough.
 */
function isTwin(file: FileRecord, other: FileRecord): boolean {
  if (file.print && other.print) return file.print.hash === other.print.hash;
  const partOf = other.gone !== undefined && !other.print ? extensionOf : nameOf;
  return file.size === other.size && (file.mtime === other.mtime || partOf(file.path) === partOf(other.path));
}
