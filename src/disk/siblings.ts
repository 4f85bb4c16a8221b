import { sep } from 'node:path';
import { foldCase, joinPath } from '../base/paths';
import type { Disk, Located } from './disk';
import { lstat, readdir } from './system';

export interface Sibling extends Located {
  kind: 'folder' | 'link' | 'file';
}

interface Listing {
  stamp: string;
  byFold: Map<string, string[]>;
}

const KEPT_LISTINGS = 32;

/** Finds the names in a folder that some platform would confuse with a given one. */
export class Siblings {
  /** Valid while the folder's own times are unchanged, so that a new file does not cost a pass over its folder. */
  private readonly listings = new Map<string, Listing>();

  constructor(private readonly disk: Disk) {}

  /** The entries of `folder` whose name is `name` but for case and Unicode form; an exact match comes first. */
  like(folder: Located, name: string): Sibling[] {
    const others = this.listing(folder).byFold.get(foldCase(name)) ?? [];
    const found = others.flatMap((other) => sibling(folder, other) ?? []);
    // The listing may be out of date, so the exact name is also looked up on disk.
    const unlisted = found.length === 0 ? sibling(folder, name) : undefined;
    const exact = joinPath(folder.path, name);
    return unlisted ? [unlisted] : found.sort((a, b) => Number(b.path === exact) - Number(a.path === exact));
  }

  /** Runs `add`, which puts `name` into `folder`, and keeps that folder's listing valid. */
  adding<T>(folder: Located, name: string, add: () => T): T {
    const listing = this.listings.get(folder.file);
    const valid = listing !== undefined && listing.stamp === stampOf(folder.file);
    const result = add();
    if (valid) {
      remember(listing, name);
      listing.stamp = stampOf(folder.file);
    }
    return result;
  }

  private listing(folder: Located): Listing {
    const stamp = stampOf(folder.file);
    let listing = this.listings.get(folder.file);
    if (listing?.stamp !== stamp) {
      listing = { stamp, byFold: new Map() };
      for (const name of readdir(folder.file)) remember(listing, name);
      if (this.listings.size >= KEPT_LISTINGS) this.listings.clear();
      this.listings.set(folder.file, listing);
    }
    return listing;
  }
}

/** Changes whenever a name is added to or removed from the folder. */
export function stampOf(folder: string): string {
  const stats = lstat(folder);
  return stats ? `${stats.ino} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.size}` : '';
}

function remember(listing: Listing, name: string): void {
  const key = foldCase(name);
  const names = listing.byFold.get(key);
  if (!names) listing.byFold.set(key, [name]);
  else if (!names.includes(name)) names.push(name);
}

function sibling(folder: Located, name: string): Sibling | undefined {
  const file = folder.file + sep + name;
  const stats = lstat(file);
  if (!stats) return undefined;
  const kind = stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'file';
  return { path: joinPath(folder.path, name.normalize('NFC')), file, kind };
}
