import { runAtOnce, type Steps } from '../base/pace';
import { foldCase } from '../base/paths';
import { toNfc } from '../base/unicode';
import { isBaseFence } from './bases';
import { idOfBlock } from './block-ids';
import { blockBatches, isProse, opensItem } from './blocks';
import { findFrontmatter, listedUnder, readProperties } from './frontmatter';
import { scanInlineInSteps } from './inline';
import { BARE_CR, countBreaks, endsLinesInCr, lineAt, lineEnd, textStart, trimmedEnd } from './lines';
import { matchEnd } from './link-syntax';
import type { Heading, Link, Note, Task } from './note';
import { propertyTags, tagReader } from './tags';

const NONE: readonly never[] = Object.freeze([]);

export const EMPTY_NOTE: Note = Object.freeze({
  properties: Object.freeze({}),
  bodyStart: 0,
  aliases: NONE,
  tags: NONE,
  headings: NONE,
  links: NONE,
  tasks: NONE,
});

export const TASK_BOX = /\[[^\r\n]\](?:[ \t]|(?=\r?\n|$))/uy;
const ATX_MARKS = /#{1,6}(?![^ \t\r\n])/y;
const MAY_LINK_OR_TAG = /[#[]/;

type Address = Pick<Link, 'target' | 'subpath' | 'embed'>;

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

/** Gathers the structure of a note, or of all the cards of a canvas. */
export class NoteBuilder {
  readonly headings: Heading[] = [];
  private readonly links: Link[] = [];
  private readonly tasks: Task[] = [];
  private readonly tags = new Map<string, string>();
  private readonly blockIds: string[] = [];
  private holdsBase = false;

  addTag(written: string): void {
    const tag = toNfc(written);
    const key = foldCase(tag);
    if (!this.tags.has(key)) this.tags.set(key, tag);
  }

  addLink({ target, subpath, embed }: Address, start: number, end: number, line: number, property?: string): void {
    const link: Link = { start, end, target, embed, line };
    if (subpath) link.subpath = subpath;
    if (property !== undefined) link.property = property;
    this.links.push(link);
  }

  /** Adds the Markdown in `text` from offset `from`, which is on `firstLine`. `shift` is added to every offset. */
  *addMarkdown(text: string, from: number, firstLine: number, shift = 0): Steps {
    for (const blocks of blockBatches(text, from)) {
      for (const block of blocks) {
        if (block.type === 'fence' && isBaseFence(text, block.start)) this.holdsBase = true;
        if (!isProse(block)) continue;
        const line = firstLine + block.line;
        const part = text.slice(block.start, block.end);
        const start = block.start + shift;
        if (block.type === 'heading' && !block.parent) this.addHeading(part, start, line);
        if (opensItem(block)) this.addTask(part, start, line);
        const id = part.includes('^') ? idOfBlock(text, block) : undefined;
        if (id) this.blockIds.push(id.id);
        if (MAY_LINK_OR_TAG.test(part)) yield* this.addInline(part, start, line);
      }
      yield;
    }
  }

  build(properties = EMPTY_NOTE.properties, bodyStart = 0, aliases: string[] = []): Note {
    return {
      properties,
      bodyStart,
      aliases: compact(aliases),
      tags: compact([...this.tags.values()]),
      headings: compact(this.headings),
      links: compact(this.links),
      tasks: compact(this.tasks),
      ...(this.blockIds.length > 0 && { blockIds: compact(this.blockIds) }),
      ...(this.holdsBase && { holdsBase: true }),
    };
  }

  private addHeading(part: string, start: number, line: number): void {
    const underline = part.lastIndexOf('\n');
    const end = start + part.length;
    if (underline >= 0) {
      const text = part.slice(0, underline).trim().replace(/\s+/g, ' ');
      this.headings.push({ start, end, level: part.includes('=', underline) ? 1 : 2, text, line });
      return;
    }
    const level = matchEnd(ATX_MARKS, part, 0);
    const last = trimmedEnd(part, level, part.length);
    let closing = last;
    while (closing > level && part[closing - 1] === '#') closing--;
    const text = part.slice(level, /[ \t]/.test(part.charAt(closing - 1)) ? closing : last).trim();
    this.headings.push({ start, end, level, text, line });
  }

  private addTask(part: string, start: number, line: number): void {
    const afterBox = matchEnd(TASK_BOX, part, 0);
    if (afterBox < 0) return;
    const status = part.slice(1, part.indexOf(']', 2));
    this.tasks.push({ start: start + afterBox, end: start + lineEnd(part, afterBox), status, line });
  }

  private addInline(part: string, start: number, firstLine: number): Steps {
    let line = firstLine;
    let counted = 0;
    const tagAt = tagReader(part);
    return scanInlineInSteps(part, {
      link: (link) => {
        // A link is reported after any image in its text, so the count may step back.
        line += link.start < counted ? -countBreaks(part, link.start, counted) : countBreaks(part, counted, link.start);
        counted = link.start;
        this.addLink(link, start + link.start, start + link.end, line);
      },
      hash: (at) => {
        const tag = tagAt(at);
        if (tag) this.addTag(tag);
      },
    });
  }
}

/** Copies an array to drop its spare capacity, which would stay in memory for as long as the index does. */
function compact<T>(items: T[]): readonly T[] {
  return items.length === 0 ? NONE : items.slice();
}
