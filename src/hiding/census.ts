import { remember } from '../base/lists';
import type { Steps } from '../base/pace';
import { nameOf } from '../base/paths';
import type { FileRecord } from './records';

/** A piece that more files than this share is a template's or the language's, and is no file's secret. */
const MOST_SHARERS = 4;
/** A piece that more files than this share does not even tell one file from its siblings. */
const MOST_HOLDERS = 32;
const FILTER_BITS = 18;

/** Finds the files that hold some pieces, in one pass over all records. Keeping an index for that would cost more. */
export class Census {
  private readonly holders = new Map<number, FileRecord[]>();
  private readonly rare = new Map<number, boolean>();

  constructor(private readonly records: readonly FileRecord[]) {}

  /** The files that hold a piece that has been counted. Undefined unless they are few. */
  holdersOf(piece: number): readonly FileRecord[] | undefined {
    const holders = this.holders.get(piece) ?? [];
    if (holders.length <= MOST_SHARERS) return holders;
    return remember(this.rare, piece, () => countDistinct(holders) <= MOST_SHARERS) ? holders : undefined;
  }

  isBoilerplate(piece: number): boolean {
    return this.holders.get(piece)?.length === MOST_HOLDERS && !this.holdersOf(piece);
  }

  *count(lists: Iterable<Uint32Array>): Steps {
    const wanted = new Map<number, FileRecord[]>();
    const filter = new Uint8Array(1 << FILTER_BITS);
    const mask = filter.length - 1;
    for (const pieces of lists) {
      for (const piece of pieces) {
        if (this.holders.has(piece)) continue;
        const holders: FileRecord[] = [];
        this.holders.set(piece, holders);
        wanted.set(piece, holders);
        filter[piece & mask] = 1;
      }
      yield;
    }
    if (wanted.size === 0) return;
    for (const [index, record] of this.records.entries()) {
      const pieces = record.print?.pieces ?? [];
      for (let at = 0; at < pieces.length; at++) {
        const piece = pieces[at] as number;
        const holders = filter[piece & mask] ? wanted.get(piece) : undefined;
        if (holders && holders.length < MOST_HOLDERS) holders.push(record);
      }
      if (index % 64 === 0) yield;
    }
  }
}

/** Copies and backups of one file count once. */
function countDistinct(holders: readonly FileRecord[]): number {
  const own = holders.filter(({ hold }) => !hold);
  return Math.min(new Set(own.map(({ path }) => nameOf(path))).size, new Set(own.map(({ print }) => print?.hash)).size);
}
