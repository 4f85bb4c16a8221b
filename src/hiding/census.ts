import type { Steps } from '../base/pace';
import { nameOf } from '../base/paths';
import type { FileRecord } from './records';

/** A piece that more files than this share is a template's or the language's, and tells no file from another. */
const MOST_SHARERS = 4;
const MOST_HOLDERS = 32;
const FILTER_BITS = 18;

/** Finds the files that hold some pieces, in one pass over all records. Keeping an index for that would cost more. */
export class Census {
  /** `null` for a common piece. */
  private readonly holders = new Map<number, FileRecord[] | null>();

  constructor(private readonly records: readonly FileRecord[]) {}

  /** The files that hold a piece that has been counted. Undefined when it is common. */
  holdersOf(piece: number): readonly FileRecord[] | undefined {
    return this.holders.get(piece) ?? undefined;
  }

  *count(lists: Iterable<Uint32Array>): Steps {
    const wanted = new Set<number>();
    const filter = new Uint8Array(1 << FILTER_BITS);
    const mask = filter.length - 1;
    for (const pieces of lists) {
      for (const piece of pieces) {
        if (this.holders.has(piece)) continue;
        this.holders.set(piece, []);
        wanted.add(piece);
        filter[piece & mask] = 1;
      }
      yield;
    }
    if (wanted.size === 0) return;
    for (const [index, record] of this.records.entries()) {
      const pieces = record.print?.pieces ?? [];
      for (let at = 0; at < pieces.length; at++) {
        const piece = pieces[at] as number;
        if (filter[piece & mask] && wanted.has(piece)) this.add(piece, record);
      }
      if (index % 64 === 0) yield;
    }
  }

  private add(piece: number, record: FileRecord): void {
    const holders = this.holders.get(piece);
    if (!holders || holders.length === MOST_HOLDERS || holders.push(record) <= MOST_SHARERS) return;
    // Copies and backups of one file count once.
    const own = holders.filter(({ hold }) => !hold);
    const kinds = (kindOf: (record: FileRecord) => unknown): number => new Set(own.map(kindOf)).size;
    if (
      Math.min(
        kinds(({ path }) => nameOf(path)),
        kinds(({ print }) => print?.hash),
      ) > MOST_SHARERS
    ) {
      this.holders.set(piece, null);
    }
  }
}
