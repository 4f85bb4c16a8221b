import * as z from 'zod';
import { extensionOf, invalidPath, isNote } from '../base/paths';
import { appendText } from '../markdown/edit';
import { occurrenceArgument, pathArgument, shortText } from './arguments';
import { changeArguments, defineChange, naming } from './change-tool';

export const append = defineChange({
  name: 'append',
  description:
    'Add lines to a note, or under one of its headings. Creates a missing note; @daily starts from its template.',
  scopes: ['write:notes'],
  annotations: { destructiveHint: false, openWorldHint: false },
  input: z.object({
    path: pathArgument,
    content: z.string(),
    heading: shortText.optional().describe('"Notes" or "Log > Notes"'),
    occurrence: occurrenceArgument,
    position: z.enum(['end', 'start']).optional(),
    ...changeArguments,
  }),
  async stage(edits, args) {
    const path = edits.path(args.path);
    const file = edits.openIfThere(path, args.if_revision);
    // Obsidian does not show a file without an extension, so the text would be as good as lost.
    if (!file && (extensionOf(path) === '' || (!isNote(path) && edits.revision(`${path}.md`))))
      throw invalidPath(`Give the path with its extension, such as ${JSON.stringify(`${path}.md`)}.`);
    const before = file ? file.requireText() : edits.template(path);
    const text = naming(path, () => appendText(before, args.content, args));
    if (file) return { path, revision: edits.update(file, text) };
    return { path, revision: await edits.create(path, text), created: true };
  },
});
