import * as z from 'zod';
import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { extensionOf, contentTypeOf } from '../base/paths';
import type { OpenFile } from '../index/open-file';
import type { View } from '../view/view';
import { occurrenceArgument, pathArgument, shortText } from './arguments';
import { naming } from './change-tool';
import { offsetOf } from './paging';
import { expandEmbeds, partOf } from './read-parts';
import { defineTool, type ToolResult } from './tool';

/** The image types that models accept. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
/** A multiple of three, so that the pages of base64 can be joined. */
const BASE64_PAGE_BYTES = (LIMITS.pageCharacters * 3) / 4;

const input = z.object({
  path: pathArgument.describe('Or @active, @daily, @daily/2031-03-04'),
  heading: shortText.optional().describe('Only this section: "Notes" or "Log > Notes"'),
  block: shortText.optional().describe('Only this ^block id'),
  occurrence: occurrenceArgument,
  start_line: z.int().min(1).optional(),
  end_line: z.int().min(1).optional(),
  expand_embeds: z.boolean().optional(),
  encoding: z.enum(['utf8', 'base64']).optional().describe('The raw file'),
  cursor: z.string().optional(),
});

type ReadArguments = z.output<typeof input>;

export const read = defineTool({
  name: 'read',
  description: 'Read a note, canvas, image or PDF. Gives its revision, then the content.',
  scopes: ['read:notes'],
  input,
  async run(view, args) {
    const file = await view.file(view.path(args.path));
    const { path, revision, bytes } = file;
    const json = { path, revision };
    if (args.encoding === 'base64') return readBase64(file, json, offsetOf(args.cursor));
    if (extensionOf(path) === 'pdf' && !args.encoding) return readPdf(view, file, json, offsetOf(args.cursor));
    const mimeType = contentTypeOf(path);
    const { text } = file;
    if (text !== undefined) return readText(view, file, text, json, args);
    if (IMAGE_TYPES.includes(mimeType) && bytes.length <= LIMITS.imageBytes) {
      return { json, image: { data: bytes.toString('base64'), mimeType } };
    }
    const notice =
      'This is not UTF-8 text free of NUL characters, nor an image small enough to show. Ask for encoding "base64" to get its bytes.';
    return { json: { ...json, size: bytes.length, type: mimeType, notice } };
  },
});

async function readText(
  view: View,
  file: OpenFile,
  raw: string,
  json: object,
  args: ReadArguments,
): Promise<ToolResult> {
  const asCards = extensionOf(file.path) === 'canvas' && !args.encoding && file.entry.text !== '';
  const whole = asCards ? file.entry.text : raw;
  const { span, line } = naming(file.path, () => partOf(file, whole, args));
  const part = args.expand_embeds ? await expandEmbeds(view, file, whole, span) : whole.slice(span.start, span.end);
  const start = offsetOf(args.cursor);
  if (start > part.length)
    throw invalidArgument('cursor is past the end. The file may have changed; read it from the start.');
  const end = pageEnd(part, start);
  const notice = asCards ? 'The cards and edges of the canvas. Ask for encoding "utf8" to get its JSON.' : undefined;
  const more = end < part.length ? { total_characters: part.length, next_cursor: String(end) } : undefined;
  return { json: { ...json, line, notice, ...more }, text: part.slice(start, end).toWellFormed() };
}

/** After the last whole line that fits; within a line only when it is very long, and never within a character. */
function pageEnd(text: string, start: number): number {
  const most = start + LIMITS.pageCharacters;
  if (most >= text.length) return text.length;
  const lineEnd = start + text.slice(start, most).lastIndexOf('\n') + 1;
  if (lineEnd > start + LIMITS.pageCharacters / 2) return lineEnd;
  return (text.codePointAt(most - 1) ?? 0) > 0xffff ? most - 1 : most;
}

function readBase64({ bytes }: OpenFile, json: object, start: number): ToolResult {
  const end = start + BASE64_PAGE_BYTES;
  const next_cursor = end < bytes.length ? String(end) : undefined;
  return {
    json: { ...json, size: bytes.length, encoding: 'base64', next_cursor },
    text: bytes.toString('base64', start, end),
  };
}

/** The cursor counts pages already read. */
async function readPdf(view: View, file: OpenFile, json: object, skipped: number): Promise<ToolResult> {
  let used = 0;
  const enough = (page: string): boolean => (used += page.length + 20) >= LIMITS.pageCharacters;
  const { pageCount, pages } = await view.pdfText(file, skipped + 1, enough).catch((error: unknown) => {
    if (error instanceof GateError) throw error;
    throw invalidArgument(`${JSON.stringify(file.path)} cannot be read as a PDF: it is damaged or needs a password.`);
  });
  const next_cursor = skipped + pages.length < pageCount ? String(skipped + pages.length) : undefined;
  const text = pages.map((page, index) => `## Page ${skipped + index + 1}\n${page}\n`).join('\n');
  return { json: { ...json, pages: pageCount, next_cursor }, text };
}
