import type { PdfText } from './host';
import { Pacer } from './pace';

/** The part of a PDF.js document that holds its text. */
export interface PdfDocument {
  numPages: number;
  getPage(number: number): Promise<{ getTextContent(): Promise<{ items: readonly PdfItem[] }> }>;
}

/** A run of glyphs. `transform` holds its place on the page. */
interface TextItem {
  str: string;
  hasEOL?: boolean;
  dir?: string;
  transform?: readonly number[];
}

/** Marked-content items have a `type` and no text. */
type PdfItem = TextItem | { type: string };

/** What a font may call a glyph in place of its letter: a radical, a ligature, or an Arabic letter's joined shape. */
const GLYPH_NAMES = /[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+/g;
/** The vowel sign of the North Indian scripts that is drawn before its consonants, and is written after them. */
const VOWEL_FIRST = /([\u093f\u09bf\u0a3f\u0abf])((?:\p{L}[\u094d\u09cd\u0a4d\u0acd])*\p{L})/gu;

/** The text of each page from `first` (counted from 1), up to and including the one for which `enough` says so. */
export async function pdfPages(
  document: PdfDocument,
  first: number,
  enough: (page: string) => boolean,
): Promise<PdfText> {
  const pacer = new Pacer();
  const pages: string[] = [];
  for (let number = first; number <= document.numPages; number++) {
    const { items } = await (await document.getPage(number)).getTextContent();
    const text = textOf(items.filter((item) => 'str' in item));
    pages.push(text);
    if (enough(text)) break;
    if (pacer.due()) await pacer.pause();
  }
  return { pageCount: document.numPages, pages };
}

/** A page stores glyphs, often in the order in which they are drawn. This gives letters, in the order of typing. */
function textOf(items: readonly TextItem[]): string {
  const lines: TextItem[][] = [[]];
  for (const item of items) {
    lines.at(-1)?.push(item);
    if (item.hasEOL) lines.push([]);
  }
  const text = lines
    .map(lineOf)
    .join('\n')
    .replaceAll('\0', '')
    .replace(GLYPH_NAMES, (glyphs) => glyphs.normalize('NFKC'));
  // No word begins with a vowel sign, unless the signs are in the order of drawing.
  return (/(?:^|\s)[\u093f\u09bf\u0a3f\u0abf]/.test(text) ? text.replace(VOWEL_FIRST, '$2$1') : text).trim();
}

/** Right-to-left text that is stored from the left is turned round. Numbers and Latin words in it keep their order. */
function lineOf(items: readonly TextItem[]): string {
  const fromRight = items.filter(({ dir }) => dir === 'rtl');
  const [first = 0, last = 0] = [fromRight[0], fromRight.at(-1)].map((item) => item?.transform?.[4]);
  if (first >= last) return joined(items);
  const kinds = items.map(({ str, dir }) => (dir === 'rtl' ? 'R' : /[\p{L}\p{N}]/u.test(str) ? 'L' : ' ')).join('');
  const runs = Array.from(kinds.matchAll(/R(?: *R)*|L(?: *L)*| /g), ({ 0: run, index }) => {
    const parts = items.slice(index, index + run.length);
    return joined(run.startsWith('R') ? parts.reverse() : parts);
  });
  const isMostlyFromRight = joined(fromRight).length * 2 > joined(items).replace(/\P{L}/gu, '').length;
  return (isMostlyFromRight ? runs.reverse() : runs).join('');
}

function joined(items: readonly TextItem[]): string {
  return items.map(({ str }) => str).join('');
}
