import type { DiskFile } from '../disk/disk';
import type { Entry } from './entry';
import type { Content } from './make-entry';

/** What an earlier run knew of one file. The text of a PDF or plain text file is the one that search found in it. */
export interface Remembered extends Content {
  path: string;
  /** The one version that the content is known to be of. Without it, the file must be read to tell. */
  stamp?: string;
  /** Why search found no text in it. */
  lack?: string;
}

/** The longest that a disk's clock stands still: one that counts whole seconds, as FAT does by twos, and any other. */
const COARSE_TICK_MS = 2100;
const FINE_TICK_MS = 50;

/** What the last run knew of the vault's files, and which of this run's entries the next may trust. */
export class Memory {
  /** By path. Emptied once the first pass is over. */
  readonly files = new Map<string, Remembered>();
  private readonly trusted = new WeakMap<Entry, Remembered['lack']>();

  /** @param onNews Told of each entry that is new to remember. */
  constructor(private readonly onNews: (entry: Entry) => void) {}

  /** The file at `path` as `look` finds it, if it is the very version that is remembered. */
  recall(path: string, look: () => DiskFile | undefined): { file: DiskFile; content: Content } | undefined {
    const known = this.files.get(path);
    if (known?.stamp === undefined) return undefined;
    const { stamp } = known;
    known.stamp = undefined;
    const file = look();
    if (!file || stampOf(file) !== stamp) return undefined;
    known.stamp = stamp;
    return { file, content: known };
  }

  /** What search found in a PDF or plain text file that has just been recalled, if it had read it. */
  textOf(path: string): Remembered | undefined {
    const known = this.files.get(path);
    return known?.stamp !== undefined && (known.text || known.lack) ? known : undefined;
  }

  /** Notes an entry whose content was recalled. */
  wasRecalled(entry: Entry, lack?: string): void {
    this.trusted.set(entry, lack);
  }

  /**
   * Notes an entry whose content was read at the time `at` or later. A file that was written within a tick of that may be
   * written again and keep its times, so the next run reads it.
   */
  wasRead(entry: Entry, at: number, lack?: string): void {
    if (this.trusted.has(entry)) return;
    const isRecent = (time: number): boolean =>
      Math.abs(at - time) <= (time % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS);
    if (entry.changed < at && !isRecent(entry.changed) && !isRecent(entry.mtime)) this.trusted.set(entry, lack);
    this.onNews(entry);
  }

  /** What the next run should know of an entry. */
  of(entry: Entry): Remembered {
    const { path, text, note } = entry;
    const stamp = this.trusted.has(entry) ? stampOf(entry) : undefined;
    return { path, text, note, stamp, lack: this.trusted.get(entry) };
  }
}

/** The inode tells namesakes apart whose folders were swapped, which changes none of their times. */
function stampOf({ inode, size, mtime, changed }: Entry | DiskFile): string {
  return `${inode} ${size} ${mtime} ${changed}`;
}
