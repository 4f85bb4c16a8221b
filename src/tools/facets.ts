import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import type { Note } from '../markdown/note';
import { folderArgument, shortText } from './arguments';
import { countNotes, keysOf, tagsOf } from './facet-counts';
import { clip, page, pagingArguments } from './paging';
import { defineTool } from './tool';

export const facets = defineTool({
  name: 'facets',
  description: "Count notes by tag (the default), property name, or one property's values.",
  scopes: ['read:notes'],
  input: z.object({
    kind: z.enum(['tags', 'properties']).optional(),
    property: shortText.optional(),
    path: folderArgument,
    ...pagingArguments,
  }),
  async run(view, args) {
    const { property, kind = property === undefined ? 'tags' : 'properties' } = args;
    if (kind === 'tags' && property !== undefined) throw invalidArgument('property goes with kind "properties".');
    const namesOf = kind === 'tags' ? tagsOf : property === undefined ? keysOf : valuesOf(property);
    // Tags and property names ignore case, and values do not.
    const all = await countNotes(
      await view.filesIn(view.path(args.path ?? '')),
      namesOf,
      property === undefined ? undefined : String,
    );
    const { rows, next_cursor } = page(all, args, ({ name, holders }) => {
      for (const { path } of property === undefined ? [] : holders) view.shown(path);
      return { name: clip(name), count: holders.length };
    });
    return { json: { facets: rows, total: all.length, next_cursor } };
  },
});

function valuesOf(property: string): (note: Note) => string[] {
  const wanted = property.toLowerCase();
  return ({ properties }) => {
    const key = Object.hasOwn(properties, property)
      ? property
      : Object.keys(properties).find((name) => name.toLowerCase() === wanted);
    const values = key === undefined ? [] : [properties[key]].flat().filter((value) => value !== null && value !== '');
    return values.map((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
  };
}
