import { Pacer } from '../base/pace';
import { comparePaths } from '../base/paths';
import type { Entry } from '../index/entry';
import type { Note } from '../markdown/note';

export interface Facet {
  name: string;
  /** The notes that have it, in path order. */
  holders: Entry[];
}

/** The notes under each name, commonest first. Names that `fold` makes equal are one, spelled as it first is. */
export async function countNotes(
  files: readonly Entry[],
  namesOf: (note: Note) => readonly string[],
  fold = (name: string) => name.toLowerCase(),
): Promise<Facet[]> {
  const [bySpelling, byFold] = [new Map<string, Facet>(), new Map<string, Facet>()];
  const facetOf = (name: string): Facet => {
    const facet = byFold.get(fold(name)) ?? { name, holders: [] };
    byFold.set(fold(name), facet);
    bySpelling.set(name, facet);
    return facet;
  };
  const pacer = new Pacer();
  let done = 0;
  for (const file of files) {
    for (const name of namesOf(file.note)) {
      const { holders } = bySpelling.get(name) ?? facetOf(name);
      if (holders.at(-1) !== file) holders.push(file);
    }
    if (++done % 256 === 0 && pacer.due()) await pacer.pause();
  }
  return [...byFold.values()].sort((a, b) => b.holders.length - a.holders.length || comparePaths(a.name, b.name));
}

export function tagsOf(note: Note): readonly string[] {
  return note.tags;
}

export function keysOf(note: Note): string[] {
  return Object.keys(note.properties);
}
