import type { PdfText } from './host';
import { Pacer } from './pace';

/** The part of a PDF.js document that holds its text. */
export interface PdfDocument {
  numPages: number;
  getPage(number: number): Promise<{ getTextContent(): Promise<{ items: readonly PdfItem[] }> }>;
}

/** Marked-content items have a `type` and no text. */
type PdfItem = { str: string; hasEOL?: boolean } | { type: string };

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
    const text = items.map(textOf).join('').trim();
    pages.push(text);
    if (enough(text)) break;
    if (pacer.due()) await pacer.pause();
  }
  return { pageCount: document.numPages, pages };
}

function textOf(item: PdfItem): string {
  if (!('str' in item)) return '';
  return item.hasEOL ? `${item.str}\n` : item.str;
}
