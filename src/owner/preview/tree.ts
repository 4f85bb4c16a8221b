import { Pacer } from '../../base/pace';
import { parentOf } from '../../base/paths';
import type { Entry } from '../../index/entry';

export interface Folder {
  path: string;
  folders: Folder[];
  files: Entry[];
  /** Files at any depth. */
  total: number;
}

/** The vault at one moment, by folder. Iteration gives each folder after its parent. */
export type Tree = ReadonlyMap<string, Folder>;

export async function buildTree(folders: readonly string[], files: readonly Entry[]): Promise<Tree> {
  const pacer = new Pacer();
  const tree = new Map<string, Folder>();
  const folderAt = (path: string): Folder => {
    let folder = tree.get(path);
    if (folder) return folder;
    folder = { path, folders: [], files: [], total: 0 };
    if (path !== '') folderAt(parentOf(path)).folders.push(folder);
    tree.set(path, folder);
    return folder;
  };
  for (const path of ['', ...folders]) {
    folderAt(path);
    if (pacer.due()) await pacer.pause();
  }
  for (const file of files) {
    folderAt(parentOf(file.path)).files.push(file);
    if (pacer.due()) await pacer.pause();
  }
  for (const folder of [...tree.values()].reverse()) {
    folder.total = folder.folders.reduce((sum, child) => sum + child.total, folder.files.length);
  }
  return tree;
}
