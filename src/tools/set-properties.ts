import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { extensionOf } from '../base/paths';
import { editProperties } from '../markdown/properties-edit';
import { inKnownShapes } from '../markdown/property-types';
import { jsonObject, pathArgument, refuseArguments, shortText } from './arguments';
import { changeArguments, defineChange, editText } from './change-tool';
import { matchingNotes, summaryOf } from './many-notes';

export const setProperties = defineChange({
  name: 'set_properties',
  description:
    'Change the properties (frontmatter) of a note, or of all that query matches. Write links as "[[Note]]".',
  scopes: ['write:notes'],
  tier: (sent) => (isForMany(sent) ? 'bulk' : undefined),
  showsSample: true,
  input: z.object({
    path: pathArgument.optional().describe('Or a folder ending in /'),
    query: shortText.optional().describe('As in search'),
    set: jsonObject('An object, or its JSON: {"rating": 7}').optional(),
    add: jsonObject('List items: {"tags": ["a"]}').optional(),
    remove_items: jsonObject('Like add').optional(),
    remove: z
      .array(z.string(), 'expected a list of names. For list items, use remove_items')
      .optional()
      .describe('Property names'),
    ...changeArguments,
  }),
  async stage(edits, args) {
    const { path, set, add, remove, remove_items: removeItems } = args;
    if (!set && !add && !remove && !removeItems)
      throw invalidArgument('Give at least one of set, add, remove_items and remove.');
    const changes = inKnownShapes({ set, add, remove, removeItems }, edits.propertyTypes());
    if (isForMany(args)) {
      refuseArguments(args, ['if_revision'], 'goes with one note, not with a query or folder.');
      const notes = (await matchingNotes(edits, args)).filter((note) => extensionOf(note.path) === 'md');
      const edit = (text: string): string => editProperties(text, { ...changes, mayLack: true });
      return { notes_matched: notes.length, ...summaryOf(await edits.bulk.rewrite(notes, edit, { mayHide: true })) };
    }
    if (path === undefined) throw invalidArgument('The argument path is required, or query.');
    const file = edits.filePath(path);
    if (extensionOf(file) !== 'md' && (await edits.isFolder(file)))
      throw invalidArgument(`${JSON.stringify(path)} is a folder. To change all its notes, end path in /.`);
    return editText(edits, { ...args, path }, (text, note) => {
      if (extensionOf(note) !== 'md') throw invalidArgument('Only Markdown notes have properties.');
      return editProperties(text, changes);
    });
  },
});

function isForMany({ query, path }: { query?: unknown; path?: unknown }): boolean {
  return typeof query === 'string' || (typeof path === 'string' && path.endsWith('/'));
}
