import * as z from 'zod';
import { toNfc } from '../../base/unicode';

const setting = (usual: string) => z.string().max(200).catch(usual);

/** Those of the plugin's settings that shape an answer, each with the plugin's default. */
const settingsSchema = z.object({
  renderNullAs: setting('\\-'),
  defaultDateFormat: setting('MMMM dd, yyyy'),
  defaultDateTimeFormat: setting('h:mm a - MMMM dd, yyyy'),
  tableIdColumnName: setting('File'),
  inlineQueryPrefix: setting('='),
  inlineJsQueryPrefix: setting('$='),
  dataviewJsKeyword: setting('dataviewjs'),
  enableInlineDataview: z.boolean().catch(true),
});

export type DataviewSettings = z.output<typeof settingsSchema>;

export function dataviewSettings(stored: object): DataviewSettings {
  return settingsSchema.parse({ ...stored });
}

/** The files in Obsidian's `bookmarks.json`, at any depth of its groups. */
export function bookmarkedPaths(stored: object): Set<string> {
  const paths = new Set<string>();
  for (const pending: unknown[] = [stored]; pending.length > 0;) {
    const { type, path, items } = (pending.pop() ?? {}) as Record<string, unknown>;
    if (type === 'file' && typeof path === 'string') paths.add(toNfc(path));
    if (Array.isArray(items)) for (const item of items) pending.push(item);
  }
  return paths;
}
