import { loadPdfJs } from 'obsidian';
import type { Host } from '../base/host';
import { type PdfDocument, pdfPages } from '../base/pdf';

interface PdfJs {
  getDocument(options: object): { promise: Promise<PdfDocument>; destroy(): Promise<void> };
}

/** Where Obsidian keeps the character maps that Chinese, Japanese and Korean fonts need. */
const CHARACTER_MAPS = { cMapUrl: '/lib/pdfjs/cmaps/', cMapPacked: true };

export const pdfText: Host['pdfText'] = async (bytes, first, enough) => {
  const pdfJs = (await loadPdfJs()) as PdfJs;
  const task = pdfJs.getDocument({ data: bytes, isEvalSupported: false, verbosity: 0, ...CHARACTER_MAPS });
  try {
    return await pdfPages(await task.promise, first, enough);
  } finally {
    await task.destroy();
  }
};
