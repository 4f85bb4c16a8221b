import { extensionOf } from '../base/paths';

// A PDF is searched as one text, with a form feed on a line of its own between two pages.
const PAGE_BREAK = '\n\f\n';

const HYPHEN_AT_BREAK = /(?<=\p{Ll})[-\u00ad\u2010]\n(?=\p{Ll})/gu;
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const GAP_IN_UNSPACED = new RegExp(`(?<=${UNSPACED})(?<![。！？])[ \\n](?=${UNSPACED})`, 'gu');
const BREAK_IN_SENTENCE = /(?<![.!?:。！？\n])\n(?!\n)/g;

/** The lines of a PDF end where the page does, so they are joined up to the end of a sentence. */
export function joinPages(pages: readonly string[]): string {
  const unwrap = (page: string): string =>
    page
      .replaceAll('\f', ' ')
      .replace(HYPHEN_AT_BREAK, '')
      .replace(GAP_IN_UNSPACED, '')
      .replace(BREAK_IN_SENTENCE, ' ');
  return pages.map(unwrap).join(PAGE_BREAK);
}

/** Counted from 1. */
export function pageAt(text: string, offset: number): number {
  let page = 1;
  for (let at = text.indexOf('\f'); at >= 0 && at < offset; at = text.indexOf('\f', at + 1)) page++;
  return page;
}

export function isPdf({ path }: { path: string }): boolean {
  return extensionOf(path) === 'pdf';
}
