import { append } from '../../base/lists';
import { Pacer } from '../../base/pace';
import { comparePaths, extensionOf } from '../../base/paths';
import type { Entry } from '../../index/entry';
import type { Reader } from '../../index/visible-index';
import { addressesIn } from '../../markdown/file-uses';
import type { ExposedAttachment } from '../api';

const NOTES_SHOWN = 5;

/**
 * The files in `shown` that only hidden notes use, directly or through a drawing or canvas that only they embed. Names
 * are resolved as Obsidian resolves them, in the whole vault.
 * @param shown What the vault's own rules let through. Hiding applies to all agents, so one agent's limits do not count.
 */
export async function exposedAttachments(vault: Reader, shown: Reader): Promise<ExposedAttachment[]> {
  const pacer = new Pacer();
  const users = new Map<string, string[]>();
  const attached = new Set<string>();
  for (const { path, text, note } of vault.files()) {
    if (pacer.due()) await pacer.pause();
    const uses = [...note.links, ...addressesIn(text, note).map((target) => ({ target, embed: true }))];
    for (const { target, embed } of uses) {
      if (pacer.due()) await pacer.pause();
      const file = vault.resolve(target, path);
      if (!file || file.path === path || !shown.get(file.path)) continue;
      if (users.get(file.path)?.at(-1) !== path) append(users, file.path, path);
      if (isAttachment(file, embed)) attached.add(file.path);
    }
  }
  const exposed = new Set<string>();
  const isHidden = (path: string): boolean => !shown.get(path) || exposed.has(path);
  for (let found = -1; found !== exposed.size;) {
    found = exposed.size;
    for (const path of attached) if (users.get(path)?.every(isHidden)) exposed.add(path);
  }
  return [...exposed]
    .sort(comparePaths)
    .map((path) => ({ path, embeddedBy: users.get(path)?.slice(0, NOTES_SHOWN) ?? [] }));
}

/** A note or a base stands on its own, wherever it is embedded. So does a drawing or canvas that is merely linked. */
function isAttachment({ path, note }: Entry, embed: boolean): boolean {
  const extension = extensionOf(path);
  const isDrawing = 'excalidraw-plugin' in note.properties || path.endsWith('.excalidraw.md');
  return extension === 'canvas' || isDrawing ? embed : extension !== 'md' && extension !== 'base';
}
