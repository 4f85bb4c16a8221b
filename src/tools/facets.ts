import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { Pacer } from '../base/pace';
import { comparePaths } from '../base/paths';
import type { Note } from '../markdown/note';
import { folderArgument, shortText } from './arguments';
import { clip, page, pagingArguments } from './paging';
import { defineTool } from './tool';

interface Facet {
  name: string;
  count: number;
  /** The last note that was counted. */
  note?: Note;
  /** The notes that hold this value of a property. */
  holders: string[];
}

export const facets = defineTool({
  name: 'facets',
  description: "Count notes by tag (the default), by property name, or by one property's values. Commonest first.",
  scopes: ['read:notes'],
  input: z.object({
    kind: z.enum(['tags', 'properties']).optional(),
    property: shortText.optional().describe('Count the values of this property'),
    path: folderArgument,
    ...pagingArguments,
  }),
  async run(view, args) {
    const { property, kind = property === undefined ? 'tags' : 'properties' } = args;
    if (kind === 'tags' && property !== undefined) throw invalidArgument('property goes with kind "properties".');
    const namesOf = kind === 'tags' ? tagsOf : property === undefined ? keysOf : valuesOf(property);
    // Tags and property names ignore case; the spelling shown is the first in path order.
    const [bySpelling, byFold] = [new Map<string, Facet>(), new Map<string, Facet>()];
    const facetOf = (name: string): Facet => {
      const key = property === undefined ? name.toLowerCase() : name;
      const facet = byFold.get(key) ?? { name, count: 0, holders: [] };
      byFold.set(key, facet);
      bySpelling.set(name, facet);
      return facet;
    };
    const pacer = new Pacer();
    let done = 0;
    for (const { note, path } of await view.filesIn(view.path(args.path ?? ''))) {
      for (const name of namesOf(note)) {
        const facet = bySpelling.get(name) ?? facetOf(name);
        if (facet.note !== note) facet.count++;
        if (property !== undefined) facet.holders.push(path);
        facet.note = note;
      }
      if (++done % 256 === 0 && pacer.due()) await pacer.pause();
    }
    const all = [...byFold.values()].sort((a, b) => b.count - a.count || comparePaths(a.name, b.name));
    const { rows, next_cursor } = page(all, args, ({ name, count, holders }) => {
      for (const path of holders) view.shown(path);
      return { name: clip(name), count };
    });
    return { json: { facets: rows, total: all.length, next_cursor } };
  },
});

function tagsOf(note: Note): readonly string[] {
  return note.tags;
}

function keysOf(note: Note): string[] {
  return Object.keys(note.properties);
}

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
