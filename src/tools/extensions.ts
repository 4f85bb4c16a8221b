import { contentTypeOf, extensionOf, invalidPath } from '../base/paths';
import { isExecutableType } from '../markdown/code';

/** Types that people keep in vaults, and that have no registered media type. */
const UNREGISTERED = new Set(['bib', 'excalidraw', 'org', 'rst', 'tex', 'srt', 'ics', 'opml', 'ipynb', 'sql']);

/** Whether a name ends in a type of file, and not merely in something after a dot, as `Plan v1.2` does. */
export function hasExtension(path: string): boolean {
  return (
    contentTypeOf(path) !== 'application/octet-stream' || isExecutableType(path) || UNREGISTERED.has(extensionOf(path))
  );
}

/** Obsidian does not show a file of no known type, so text written there would be as good as lost. */
export function lacksExtension(path: string): Error {
  const example = JSON.stringify(`${path}.md`);
  return invalidPath(
    `Give the path with its extension, such as ${example}. For any other type, use write with encoding.`,
  );
}
