import type { Disk } from '../disk/disk';
import type { Access } from '../policy/access';
import type { Judged } from '../policy/rights';
import type { Catalogue } from './catalogue';
import { isSameVersion, type Entry } from './entry';
import { diskSource, openVisible, readDenial, type FileSource, type Holds, type Opening } from './open-file';
import { VisibleIndex } from './visible-index';

const KEPT_INDEXES = 128;

/** A vault's files as each caller may see them: one by one from the disk, or all at once from the index. */
export class VisibleFiles {
  /** One for each agent and set of read rules, the most recently used last. */
  private readonly indexes = new Map<string, VisibleIndex>();

  constructor(
    private readonly disk: Disk,
    private readonly catalogue: Pick<Catalogue, 'tables' | 'current'>,
    private readonly holds: Holds,
  ) {}

  /** The disk as it is now, for `open`. */
  onDisk(): FileSource {
    return diskSource(this.disk, this.holds);
  }

  /** Reads from the disk unless given another source. Does not wait for the index. */
  open(access: Access, path: string, source = this.onDisk()): Opening {
    return openVisible(source, access, this.holds, path, (real) => this.catalogue.tables.get(real));
  }

  /** The bytes of the very version that the entry describes: whatever has taken its place since may be hidden. */
  async bytesOf(entry: Entry): Promise<Buffer> {
    const located = this.disk.locateExactly(entry.path);
    const file = located && (await this.disk.readInBackground(located, entry.size));
    if (typeof file === 'object' && file.bytes && isSameVersion(file, entry)) return file.bytes;
    throw new Error('The file has changed.');
  }

  sees(access: Access, file: Judged): boolean {
    return !readDenial(access, this.holds, file);
  }

  /** The index as `access` sees it, once it holds every change that is known by now. */
  async index(access: Access): Promise<VisibleIndex> {
    await this.catalogue.current();
    await this.holds.current();
    const { indexes } = this;
    const key = `${access.viewKey}${access.agent}`;
    const index = indexes.get(key) ?? new VisibleIndex(this.catalogue.tables, (entry) => this.sees(access, entry));
    indexes.delete(key);
    indexes.set(key, index);
    if (indexes.size > KEPT_INDEXES) indexes.delete(indexes.keys().next().value as string);
    await index.ready;
    return index;
  }
}
