import { Pacer } from '../../base/pace';
import { comparePaths, isNote } from '../../base/paths';
import type { Reader } from '../../index/reader';
import type { ExposedAttachment } from '../api';

const NOTES_SHOWN = 5;

/** Links are followed as Obsidian follows them, in the whole vault. */
export async function exposedAttachments(vault: Reader, view: Reader): Promise<ExposedAttachment[]> {
  const pacer = new Pacer();
  const embedders = new Map<string, Set<string>>();
  const shared = new Set<string>();
  for (const source of vault.files()) {
    for (const link of source.note.links) {
      if (pacer.due()) await pacer.pause();
      // A link in a property, such as a cover, shows the attachment too.
      const target = link.embed || link.property !== undefined ? vault.resolve(link.target, source.path) : undefined;
      if (!target || isNote(target.path) || !view.get(target.path)) continue;
      if (view.get(source.path)) shared.add(target.path);
      else embedders.set(target.path, (embedders.get(target.path) ?? new Set<string>()).add(source.path));
    }
  }
  return [...embedders]
    .filter(([path]) => !shared.has(path))
    .map(([path, notes]) => ({ path, embeddedBy: [...notes].slice(0, NOTES_SHOWN) }))
    .sort((a, b) => comparePaths(a.path, b.path));
}
