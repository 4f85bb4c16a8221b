import { LIMITS } from '../base/limits';
import { cutShort } from '../base/unicode';

/** A query's answer as Markdown, and the paths of the notes whose text or properties it holds. */
export interface Rendering {
  markdown: string;
  shown: Iterable<string>;
}

/** Keeps a value on its line, so that it cannot begin a block of its own. A very long one is cut. */
export function oneLine(text: string): string {
  return cutShort(text, LIMITS.pageCharacters).replace(/\r\n?|\n/g, '<br>');
}

export function tableCell(text: string): string {
  return oneLine(text).replace(/\\?\|/g, '\\|');
}

export function tableRow(cells: readonly string[]): string {
  return `| ${cells.map(tableCell).join(' | ')} |`;
}

export function tableHead(headers: readonly string[]): string {
  return `${tableRow(headers)}\n${tableRow(headers.map(() => '---'))}`;
}

/** `body`, which holds `shown` of `total` rows, and then what a reader must know of it. */
export function withRemarks(body: string, shown: number, total: number, warnings: readonly string[] = []): string {
  const missing = shown < total ? `(${total - shown} more of ${total} results are not shown.)` : '';
  const remarks = warnings.map((warning) => `(Warning: ${oneLine(warning)})`);
  return [body.trim(), total === 0 ? '(No results.)' : missing, ...remarks].filter(Boolean).join('\n\n');
}
