import * as z from 'zod';
import { LIMITS } from '../base/limits';
import { isNote } from '../base/paths';
import type { Note } from '../markdown/note';
import { isoTime, pathArgument } from './arguments';
import { clip, page } from './paging';
import { defineTool } from './tool';

export const stat = defineTool({
  name: 'stat',
  description: "A file's size, time and revision, and a note's properties, tags and headings, without its text.",
  scopes: ['read:notes'],
  input: z.object({ path: pathArgument, cursor: z.string().optional() }),
  async run(view, args) {
    const path = view.path(args.path);
    const found = await view.stat(path);
    if (found.type === 'directory') return { json: { path, type: 'directory' } };
    const { size, mtime, note } = found.entry;
    const file = { path, type: 'file', size, mtime: isoTime(mtime), revision: found.revision };
    if (!isNote(path)) return { json: file };
    if (size > LIMITS.noteBytes)
      return { json: { ...file, notice: `Notes of more than ${LIMITS.noteBytes} bytes are not parsed.` } };
    const headings = page(note.headings, args, ({ level, text, line }) => ({ level, text: clip(text), line }));
    return {
      json: {
        ...file,
        ...(args.cursor ? {} : metadata(path, note)),
        headings: headings.rows,
        next_cursor: headings.next_cursor,
      },
    };
  },
});

function metadata(path: string, note: Note): object {
  const properties = page(Object.entries(note.properties), {}, (pair) => pair);
  const tags = page(note.tags, {}, (tag) => tag);
  return {
    properties: Object.fromEntries(properties.rows),
    properties_error: note.propertiesError && `In ${JSON.stringify(path)}: ${note.propertiesError}`,
    tags: tags.rows,
    notice:
      (properties.next_cursor ?? tags.next_cursor) &&
      'Properties or tags were cut short. Read the note for all of them.',
  };
}
