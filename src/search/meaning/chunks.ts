import type { Steps } from '../../base/pace';
import { extensionOf, isNote, stemOf } from '../../base/paths';
import { toNfc } from '../../base/unicode';
import type { Entry } from '../../index/entry';
import { walkBlocksInSteps, type Block } from '../../markdown/blocks';
import type { Span } from '../../markdown/note';
import { isProse, withoutMarkup, withoutUrls } from '../prose';

/** A piece of a file that gets one vector. It spans the lines that `text` was made from. */
export interface Chunk extends Span {
  text: string;
}

/** In bytes of UTF-8, which follow a model's tokens in any script better than characters do. */
const CHUNK_BYTES = 500;
const NAME_BYTES = 100;
/** Only this much of a file is embedded. */
const READ_LENGTH = 200_000;

const SOUGHT_LENGTH = 4000;

const COMMENT = /%%[^]*?%%|<!--[^]*?(?:-->|$)/g;
/** Embeds, the kinds of callouts, the boxes of tasks, and block ids. */
const UNREAD = /!\[\[[^[\]]*\]\]|\[![\w-]+\][+-]?|^\[.\] |\s\^[\w-]+$/gm;
const WIKILINK = /\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]/g;
/** How a line starts that may only name or label its links, such as "Source: [[Book]]". */
const LABEL = /^[^:[`]*:|^[^\p{L}[]*[[<]/u;
const MARKS = /(?:[\s*_=~#>|\\`]|-{2,})+/g;

/** Whether files of this kind are written in sentences, as data and code are not. */
export function hasProse(path: string): boolean {
  return isNote(path) || ['pdf', 'txt'].includes(extensionOf(path));
}

/**
 * A file's prose in pieces, each led by the file's name and its heading. Code, comments, addresses and markup are left
 * to the search by words. The result depends on this file alone.
 */
export function* chunksOf({ path, text, note }: Entry): Steps<Chunk[]> {
  const title = cut(plain(stemOf(path)), NAME_BYTES);
  const read = text.slice(0, READ_LENGTH);
  const blocks: Block[] = [];
  yield* walkBlocksInSteps(read, note.bodyStart, (block) => blocks.push(block));

  const chunks: Chunk[] = [];
  let heading = '';
  let headingIsNew = false;
  const add = (prose: string, { start, end }: Span): void => {
    const last = chunks.at(-1);
    const room = last ? CHUNK_BYTES - Buffer.byteLength(last.text) : 0;
    if (last && Buffer.byteLength(prose) <= room && !(headingIsNew && room < CHUNK_BYTES / 2)) {
      last.text += ` ${headingIsNew ? heading : ''}${prose}`;
      if (last.end === 0) last.start = start;
      last.end = end;
    } else chunks.push({ start, end, text: `${title}: ${heading}${prose}` });
    headingIsNew = false;
  };

  const { description } = note.properties;
  if (typeof description === 'string') add(cut(plain(description), CHUNK_BYTES), { start: 0, end: 0 });
  for (const block of blocks) {
    const source = read.slice(block.start, block.end);
    if (block.type === 'heading') {
      const name = cut(plain(source.replace(COMMENT, '')), NAME_BYTES);
      heading = lettersOf(title).includes(lettersOf(name)) ? '' : `${name}. `;
      headingIsNew = true;
    } else if (block.type === 'paragraph' || block.type === 'row') {
      for (let prose = proseOf(source), from = 0; /\p{L}/u.test(prose); yield) {
        const piece = cut(prose, CHUNK_BYTES);
        prose = prose.slice(piece.length).trimStart();
        const next = prose === '' ? source.length : offsetOf(prose, source, from + piece.length);
        add(piece, { start: block.start + from, end: block.start + next });
        from = next;
      }
    }
    yield;
  }
  if (chunks.length > 0) return chunks;
  const values = Object.values(note.properties).flat();
  const words = values.flatMap((value) => (typeof value === 'string' ? plain(value.slice(0, CHUNK_BYTES)) : []));
  const about = [...new Set([title, ...words.filter((value) => /\p{L}/u.test(value))])];
  return [{ start: note.bodyStart, end: text.length, text: cut(about.join(', '), CHUNK_BYTES) }];
}

/** Plain words that say what a file is about, for finding its like without a model. */
export function* openingWords(entry: Entry): Steps<string> {
  const opening = (yield* chunksOf(entry)).slice(0, 3).map(({ text }) => text);
  const words = new Set(
    opening
      .join(' ')
      .toLowerCase()
      .match(/[\p{L}\p{M}]{1,20}/gu),
  );
  return cut([...words].join(' '), CHUNK_BYTES);
}

function proseOf(source: string): string {
  const lines = source.replace(COMMENT, ' ').replace(UNREAD, ' ').split('\n');
  return plain(lines.filter((line) => !LABEL.test(line) || isProse(line)).join('\n'));
}

/** About where `prose` starts in its `source`. Markup was taken out of it, so that is at `least` or later. */
function offsetOf(prose: string, source: string, least: number): number {
  const [firstWords = ''] = /^[\p{L}\p{N} ]{0,16}/u.exec(prose) ?? [];
  const found = source
    .slice(least, least + SOUGHT_LENGTH)
    .replace(/\s/g, ' ')
    .indexOf(firstWords);
  return Math.min(source.length, least + Math.max(0, found));
}

function plain(markdown: string): string {
  const shown = withoutUrls(withoutMarkup(markdown.replace(UNREAD, ' ').replace(WIKILINK, '$1')));
  return toNfc(shown.replace(MARKS, ' ').trim());
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/\P{L}+/gu, '');
}

/** The start of `text` that fits in `bytes`, ending with a sentence or a word if one ends in its second half. */
function cut(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text.slice(0, bytes + 1), new Uint8Array(bytes));
  if (read === text.length) return text;
  const start = text.slice(0, read);
  const ends = [start.lastIndexOf('. ') + 1, start.lastIndexOf('。') + 1, start.lastIndexOf(' ')];
  return start.slice(0, ends.find((end) => end > read / 2) ?? read);
}
