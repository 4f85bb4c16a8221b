import { contentTypeOf, extensionOf, invalidPath } from '../base/paths';
import type { Edits } from '../changes/edits';
import { isExecutableType } from '../markdown/code';

/** Types that people keep in vaults, and that have no registered media type. */
const UNREGISTERED = new Set(['bib', 'excalidraw', 'org', 'rst', 'tex', 'srt', 'ics', 'opml', 'ipynb', 'sql']);

/** Whether a name ends in a type of file, and not merely in something after a dot, as `Plan v1.2` does. */
export function hasExtension(path: string): boolean {
  return (
    contentTypeOf(path) !== 'application/octet-stream' || isExecutableType(path) || UNREGISTERED.has(extensionOf(path))
  );
}

/** Creates a file, unless it is of no known type: Obsidian would not show it, and its text would be as good as lost. */
export async function createShown(edits: Edits, ...file: Parameters<Edits['create']>): Promise<string> {
  const [path] = file;
  // Staged first, so that a fault which an extension would not mend is the one reported.
  const revision = await edits.create(...file);
  if (hasExtension(path)) return revision;
  const example = JSON.stringify(`${path}.md`);
  throw invalidPath(
    `Give the path with its extension, such as ${example}. For any other type, use write with encoding.`,
  );
}
