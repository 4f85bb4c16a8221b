import { runAtOnce, type Steps } from '../base/pace';
import { findFrontmatter, listedUnder, readProperties } from './frontmatter';
import { BARE_CR, countBreaks, endsLinesInCr, lineAt, textStart } from './lines';
import type { Note } from './note';
import { EMPTY_NOTE, NoteBuilder } from './note-builder';
import { propertyTags } from './tags';

export { EMPTY_NOTE };

/** Never throws, and takes time in proportion to the text. */
export function parseNote(text: string): Note {
  return runAtOnce(parseNoteInSteps(text));
}

export function* parseNoteInSteps(text: string): Steps<Note> {
  const builder = new NoteBuilder();
  const frontmatter = findFrontmatter(text);
  if (!frontmatter) {
    yield* builder.addMarkdown(text, textStart(text), 1);
    const note = builder.build(EMPTY_NOTE.properties, textStart(text));
    return endsLinesInCr(text) ? { ...note, headings: [], tasks: [], propertiesError: BARE_CR } : note;
  }

  const { values, links, error } = readProperties(text, frontmatter);
  let line = 1;
  let counted = 0;
  for (const { link, property, start, end } of links) {
    const written = text.slice(start, end);
    const open = start + Math.max(0, written.search(/!?\[/));
    const close = start + (written.lastIndexOf(link.style === 'wiki' ? ']' : ')') + 1 || written.length);
    line += countBreaks(text, counted, open);
    counted = open;
    builder.addLink(link, open, close, line, property);
  }
  for (const tag of propertyTags(values)) builder.addTag(tag);
  yield* builder.addMarkdown(text, frontmatter.bodyStart, lineAt(text, frontmatter.bodyStart));

  const aliases = listedUnder(values, /^aliases$/i).map((alias) => alias.trim());
  const note = builder.build(values, frontmatter.bodyStart, aliases.filter(Boolean));
  return error === undefined ? note : { ...note, propertiesError: error };
}
