import * as z from 'zod';
import { LIMITS } from '../base/limits';
import { append } from '../base/lists';
import { isNote } from '../base/paths';
import type { InlineField } from '../markdown/inline-fields';
import type { Note } from '../markdown/note';
import { isoTime, pathArgument } from './arguments';
import { clip, page } from './paging';
import { defineTool } from './tool';

export const stat = defineTool({
  name: 'stat',
  description:
    "A file's size, time and revision, and a note's properties, inline fields, tags and headings, without its text.",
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
        ...(args.cursor ? {} : metadata(path, note, await view.inlineFields(found.entry))),
        headings: headings.rows,
        next_cursor: headings.next_cursor,
      },
    };
  },
});

function metadata(path: string, note: Note, fields: readonly InlineField[]): object {
  const inline = page(
    fields.filter(({ inCode }) => !inCode),
    {},
    ({ key, value }) => [clip(key), clip(value)] as const,
  );
  const properties = page(Object.entries(note.properties), {}, (pair) => pair);
  const tags = page(note.tags, {}, (tag) => tag);
  return {
    properties: Object.fromEntries(properties.rows),
    properties_error: note.propertiesError && `In ${JSON.stringify(path)}: ${note.propertiesError}`,
    inline_fields: inline.rows.length > 0 ? byName(inline.rows) : undefined,
    tags: tags.rows,
    notice:
      (properties.next_cursor ?? inline.next_cursor ?? tags.next_cursor) &&
      'Properties, inline fields or tags were cut short. Read the note for all of them.',
  };
}

/** Numbers and booleans are typed, as in properties. A name that is given several times has a list. */
function byName(fields: (readonly [string, string])[]): object {
  const lists = new Map<string, unknown[]>();
  for (const [key, text] of fields) {
    const isLiteral = /^(true|false)$/.test(text) || (Number.isFinite(Number(text)) && String(Number(text)) === text);
    append(lists, key, isLiteral ? JSON.parse(text) : text);
  }
  return Object.fromEntries(Array.from(lists, ([key, values]) => [key, values.length === 1 ? values[0] : values]));
}
