import fs from 'node:fs';
import { sep } from 'node:path';
import { comparePaths, joinPath, nameOf, parentOf } from '../base/paths';
import type { Disk, Located } from './disk';
import { lstat, lstatExactly } from './system';

export interface Found extends Located {
  kind: 'file' | 'folder' | 'symlink' | 'special';
}

/** What is directly in a folder, in path order, without dot names. Symlinks are reported and never followed. */
export function scanFolder(folder: Located): Found[] {
  const found = new Map<string, Found>();
  for (const entry of fs.readdirSync(folder.file, { withFileTypes: true })) {
    if (entry.name.startsWith('.')) continue;
    const name = entry.name.normalize('NFC');
    // Of two spellings of one name, the NFC one is served, as it is the one that a path finds.
    if (name !== entry.name && found.has(name)) continue;
    const file = folder.file + sep + entry.name;
    // A listing calls every OneDrive placeholder a link, and some drives give no kinds at all, so `lstat` decides.
    const stats = entry.isFile() || entry.isDirectory() ? entry : lstatExactly(file);
    if (stats) found.set(name, { path: joinPath(folder.path, name), file, kind: kindOf(stats, name) });
  }
  const key = (item: Found): string => (item.kind === 'folder' ? `${item.path}/` : item.path);
  return [...found.values()].sort((a, b) => comparePaths(key(a), key(b)));
}

/** What is at one path now. */
export function look(disk: Disk, path: string): Found | undefined {
  const located = disk.locateExactly(path);
  const stats = located && lstatExactly(located.file);
  if (located && stats) return { ...located, kind: kindOf(stats, nameOf(path)) };
  const folder = disk.locateExactly(parentOf(path));
  const file = folder && folder.file + sep + nameOf(path);
  return file && lstat(file)?.isSymbolicLink() ? { path, file, kind: 'symlink' } : undefined;
}

function kindOf(entry: fs.Dirent | fs.Stats | fs.BigIntStats, name: string): Found['kind'] {
  if (entry.isSymbolicLink()) return 'symlink';
  // No path can spell a backslash within a name.
  if (name.includes('\\')) return 'special';
  return entry.isDirectory() ? 'folder' : entry.isFile() ? 'file' : 'special';
}
