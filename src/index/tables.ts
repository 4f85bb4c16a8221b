import { firstPassing } from '../base/lists';
import type { DiskFile } from '../disk/disk';
import { isSameVersion, type Entry } from './entry';
import { LinkTable } from './link-table';
import { contentOf, entryOf, type Content } from './make-entry';

/** Told at once whenever the entry with this id is added, replaced or removed. */
export interface EntryObserver {
  entryChanged(id: number, entry: Entry | undefined, old: Entry | undefined): void;
}

/** Every file of a vault by id, path, name and link. Knows no caller and no disk. */
export class Tables {
  readonly byId: (Entry | undefined)[] = [];
  /** In path order, so that a folder is one range. */
  readonly sorted: Entry[] = [];
  readonly links = new LinkTable();
  version = 0;
  private readonly byPath = new Map<string, Entry>();
  private readonly freeIds: number[] = [];
  private readonly observers = new Set<WeakRef<EntryObserver>>();

  get(path: string): Entry | undefined {
    return this.byPath.get(path);
  }

  /** The position of the first entry whose path is not before `path`. */
  position(path: string): number {
    return firstPassing(this.sorted, (entry) => entry.path >= path);
  }

  /** The positions in `sorted` of what lies below `folder`. */
  range(folder: string): [start: number, end: number] {
    // '0' is the character after '/'.
    return folder === '' ? [0, this.sorted.length] : [this.position(`${folder}/`), this.position(`${folder}0`)];
  }

  /** Observers are held weakly: one that nobody else holds is dropped. */
  observe(observer: EntryObserver): void {
    this.observers.add(new WeakRef(observer));
  }

  /** Returns the file's entry, which is the old one if nothing has changed. */
  put(file: DiskFile, content: Content = contentOf(file, this.get(file.path))): Entry {
    const old = this.byPath.get(file.path);
    const entry = entryOf(file, content, old?.id ?? this.freeIds.pop() ?? this.byId.length);
    if (old && old.text === entry.text && isSameVersion(old, entry)) return old;
    if (old) this.links.remove(old);
    this.sorted.splice(this.position(entry.path), old ? 1 : 0, entry);
    this.byPath.set(entry.path, entry);
    this.links.add(entry);
    this.publish(entry.id, entry);
    return entry;
  }

  remove(path: string): void {
    const old = this.byPath.get(path);
    if (!old) return;
    this.links.remove(old);
    this.sorted.splice(this.position(path), 1);
    this.byPath.delete(path);
    this.freeIds.push(old.id);
    this.publish(old.id, undefined);
  }

  /** Tells the observers of an entry that is as it was, because who may see it has changed. */
  republish(path: string): void {
    const entry = this.byPath.get(path);
    if (entry) this.publish(entry.id, entry);
  }

  private publish(id: number, entry: Entry | undefined): void {
    const old = this.byId[id];
    this.byId[id] = entry;
    this.version++;
    for (const held of this.observers) {
      const observer = held.deref();
      if (observer) observer.entryChanged(id, entry, old);
      else this.observers.delete(held);
    }
  }
}
